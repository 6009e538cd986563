<?xml version="1.0" encoding="UTF-8"?>
<quiz identifier="{{ self.0.id }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <title>{{ self.0.title }}</title>
  <quiz_type>assignment</quiz_type>
  <points_possible>{{ self.0.points() }}</points_possible>
  <shuffle_answers>false</shuffle_answers>
  <allowed_attempts>1</allowed_attempts>
  <available>false</available>
</quiz>
