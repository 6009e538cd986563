<question type="cloze">
  <name><text>{{ support::text::printable(&paper.cover.title()) }}</text></name>
  <questiontext format="html"><text>{{ support::text::printable(text) }}</text></questiontext>
  <generalfeedback format="html"><text>{{ support::text::printable(feedback) }}</text></generalfeedback>
</question>
