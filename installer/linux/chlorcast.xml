<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-chlorcast-project">
    <comment>Chlorcast project</comment>
    <icon name="chlorcast"/>
    <glob pattern="*.chlorcast"/>
  </mime-type>
  <mime-type type="application/x-chlorcast-model">
    <comment>Chlorcast model</comment>
    <icon name="chlorcast"/>
    <glob pattern="*.chlormodel"/>
  </mime-type>
</mime-info>
