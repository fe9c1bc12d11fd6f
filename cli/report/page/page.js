// Puts the page together, and lays it out again for printing.
import {data, loadBlock} from "./data.js";
import {checksSection} from "./checks.js";
import {comparisonSection} from "./comparison.js";
import {arrowHead} from "./diagram.js";
import {html, withAttributes} from "./dom.js";
import {eventsSection, loadEvents} from "./events.js";
import {figuresSection} from "./figures.js";
import {handOverSection} from "./handover.js";
import {histogramsSection} from "./histograms.js";
import {loopsSection} from "./loops.js";
import {overview} from "./overview.js";
import {plantSection} from "./plant.js";
import {resourcesSection} from "./resources.js";
import {sweepSection} from "./sweep.js";
import {runTimeline, timeControls} from "./timeline.js";
import {trendsSection} from "./trends.js";

// A browser prints without waiting for charts to notice their new width.
function setPrinting(printing) {
  document.documentElement.classList.toggle("printing", printing);
  for (const list of document.querySelectorAll(".list")) list.update();
  const charts = [...document.querySelectorAll(".chart")], widths = charts.map(chart => chart.clientWidth);
  charts.forEach((chart, i) => chart.redraw(widths[i]));
}

function buildPage() {
  loadEvents();
  const sections = [checksSection, sweepSection, comparisonSection, trendsSection, loopsSection, resourcesSection,
    eventsSection, figuresSection, histogramsSection, plantSection, handOverSection]
    .map(make => make()).filter(Boolean);
  const links = sections.map(({id, firstChild}) =>
    withAttributes(html("a", "", firstChild.textContent), {href: `#${id}`}));
  document.body.append(arrowHead(), overview(),
    html("div", "toolbar", html("nav", "", links), runTimeline().charts.size > 0 && timeControls(runTimeline())),
    html("main", "", sections));
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
}

document.title = `${data.file} · Orrery`;
loadBlock().then(buildPage).catch(error => {
  document.body.append(html("main", "bad", `This browser could not draw the report: ${error}`));
  throw error;
});
