<?xml version="1.0" encoding="UTF-8"?>
{%- let id = self.0.id.as_str() %}
<manifest identifier="{{ id }}_manifest" xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">
  <metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>
  <organizations/>
  <resources>
    <resource identifier="{{ id }}" type="imsqti_xmlv1p2">
      <file href="{{ id }}/{{ id }}.xml"/>
      <dependency identifierref="{{ id }}_meta"/>
    </resource>
    <resource identifier="{{ id }}_meta" type="associatedcontent/imscc_xmlv1p1/learning-application-resource" href="{{ id }}/assessment_meta.xml">
      <file href="{{ id }}/assessment_meta.xml"/>
    </resource>
  </resources>
</manifest>
