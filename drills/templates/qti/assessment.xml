<?xml version="1.0" encoding="UTF-8"?>
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ id }}" title="{{ title }}">
<section ident="root_section">
{%- for group in groups %}
<section ident="{{ id }}_{{ loop.index }}" title="{{ group.part }}">
<selection_ordering>
  <selection>
    <selection_number>1</selection_number>
    <selection_extension><points_per_item>{{ group.points }}</points_per_item></selection_extension>
  </selection>
</selection_ordering>
{% for (_, xml) in group.items %}{{ xml|safe }}{% endfor -%}
</section>
{%- endfor %}
</section>
</assessment>
</questestinterop>
