<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/">
    <file>head.html</file>
    <file>page.css</file>
    <file>chart.js</file>
    <file>comparison.js</file>
    <file>data.js</file>
    <file>diagram.js</file>
    <file>dom.js</file>
    <file>events.js</file>
    <file>figures.js</file>
    <file>format.js</file>
    <file>handover.js</file>
    <file>histograms.js</file>
    <file>lines.js</file>
    <file>loops.js</file>
    <file>model.js</file>
    <file>overview.js</file>
    <file>page.js</file>
    <file>plant.js</file>
    <file>resources.js</file>
    <file>sweep.js</file>
    <file>table.js</file>
    <file>timeline.js</file>
    <file>trends.js</file>
  </gresource>
</gresources>
