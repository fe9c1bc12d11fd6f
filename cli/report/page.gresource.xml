<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/">
    <file>head.html</file>
    <file>page.css</file>
    <file>charts.js</file>
    <file>page.js</file>
  </gresource>
</gresources>
