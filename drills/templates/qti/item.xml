{%- macro field(label, entry) -%}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{%- endmacro -%}
{%- macro html(content) -%}
<material><mattext texttype="text/html">{{ content }}</mattext></material>
{%- endmacro -%}
<item ident="{{ id }}" title="{{ title }}">
  <itemmetadata>
    <qtimetadata>
      {% match part.key -%}
      {% when Answer::Choice(_) %}{% call field("question_type", "multiple_choice_question") %}{% endcall -%}
      {% when Answer::Number(_) %}{% call field("question_type", "numerical_question") %}{% endcall -%}
      {% else %}{% call field("question_type", "short_answer_question") %}{% endcall -%}
      {% endmatch %}
      {% call field("points_possible", part.points) %}{% endcall %}
    </qtimetadata>
  </itemmetadata>
  <presentation>
    {% call html(text) %}{% endcall %}
    {%- if let Answer::Choice(_) = part.key %}
    <response_lid ident="response1" rcardinality="Single">
      <render_choice>
        {%- for option in part.options %}
        <response_label ident="{{ loop.index }}">{% call html(self::option_html(option)) %}{% endcall %}</response_label>
        {%- endfor %}
      </render_choice>
    </response_lid>
    {%- else %}
    <response_str ident="response1" rcardinality="Single">
      <render_fib{% if let Answer::Number(_) = part.key %} fibtype="Decimal"{% endif %}><response_label ident="answer1" rshuffle="No"/></render_fib>
    </response_str>
    {%- endif %}
  </presentation>
  <resprocessing>
    <outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
    <respcondition continue="Yes">
      <conditionvar><other/></conditionvar>
      <displayfeedback feedbacktype="Response" linkrefid="general_fb"/>
    </respcondition>
    <respcondition continue="No">
      <conditionvar>
        {%- match part.key %}
        {%- when Answer::Choice(key) %}
        {%- for option in part.options %}{% if option.name.as_str().eq(key.as_str()) %}
        <varequal respident="response1">{{ loop.index }}</varequal>
        {%- endif %}{% endfor %}
        {%- when Answer::Number(key) %}
        {%- let margin = key.abs() * part.tolerance %}
        <or>
          <varequal respident="response1">{{ key }}</varequal>
          <and><vargte respident="response1">{{ key - margin }}</vargte><varlte respident="response1">{{ key + margin }}</varlte></and>
        </or>
        {%- else %}
        {%- for spelling in self::spellings(part) %}
        <varequal respident="response1">{{ spelling }}</varequal>
        {%- endfor %}
        {%- endmatch %}
      </conditionvar>
      <setvar action="Set" varname="SCORE">100</setvar>
    </respcondition>
  </resprocessing>
  <itemfeedback ident="general_fb"><flow_mat>{% call html(feedback) %}{% endcall %}</flow_mat></itemfeedback>
</item>
