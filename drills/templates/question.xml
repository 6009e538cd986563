{#- Both are HTML whose text is escaped, so neither can hold the `]]>` that ends CDATA. -#}
<question type="cloze">
  <name><text>{{ support::text::printable(&paper.cover.title()) }}</text></name>
  <questiontext format="html"><text><![CDATA[{{ support::text::printable(text)|safe }}]]></text></questiontext>
  <generalfeedback format="html"><text><![CDATA[{{ support::text::printable(feedback)|safe }}]]></text></generalfeedback>
</question>
