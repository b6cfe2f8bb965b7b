// Where each speaker stands, and what is left to do.

import { get } from "./api.js";
import { counted, fill, h, link, minutes, table } from "./dom.js";

export function quota(speaker, rules) {
  const [have, wanted] = [speaker.accepted_s / 60, rules.quota_min_minutes];
  const bar = h("progress", { value: have, max: wanted, "aria-label": `Minutes of ${speaker.name} against the quota` });
  const text = minutes(speaker.accepted_s) + (wanted ? ` of ${wanted}` : "");
  return h(wanted && have >= wanted ? "span.quota.met" : "span.quota", {}, wanted > 0 && bar, h("span", {}, text));
}

function nextStep(speaker, rules) {
  const page = (label, kind) => link(label, "speaker", { speaker: speaker.id }, kind);
  if (speaker.candidates.length && !speaker.confirmed) return page("Say who is the guest", "urgent");
  if (speaker.missing.length) return page(`Give ${speaker.missing.join(" and ")}`, "urgent");
  if (speaker.pending_s) return link("Review", "queue", { speaker: speaker.id });
  const short = speaker.accepted_s < 60 * rules.quota_min_minutes || speaker.sessions < rules.min_sessions;
  return short ? link("Collect more", "collect", { name: speaker.name }) : h("span.good", {}, "Complete");
}

const figure = (value, label, page) => h(page ? "a.figure" : "div.figure", { href: page && `#/${page}` }, h("b", {}, value), label);

export default async function (main) {
  const { speakers, rules, ages } = await get("overview");
  if (!speakers.length) {
    const invitation = h("p", {}, "Name a person and give a few interviews, and their clips will be here to review.");
    return fill(main, h("section.empty", {}, h("h1", {}, "Nobody here yet"), invitation, link("Collect somebody", "collect", {}, "button.primary")));
  }
  const sum = (key) => speakers.reduce((total, speaker) => total + speaker[key], 0);
  const findings = figure("…", "open findings", "findings");
  const genders = { f: "Female", m: "Male", x: "Other", unknown: "Not given", total: "All" };
  const shown = Object.keys(genders).filter((key) => ["f", "m", "total"].includes(key) || ages.at(-1)[key]);
  const range = (row) => ({ total: "All", unknown: "Not given" })[row.ages] ?? row.ages.replace(">=", "≥ ").replace("-", "–");
  const rows = speakers.map((speaker) => [
    link(speaker.name, "speaker", { speaker: speaker.id }),
    quota(speaker, rules),
    speaker.sessions < rules.min_sessions ? `${speaker.sessions} of ${rules.min_sessions}` : speaker.sessions,
    speaker.clips.toLocaleString("en"),
    speaker.pending_s ? minutes(speaker.pending_s) : "–",
    nextStep(speaker, rules),
  ]);
  fill(
    main,
    h("h1", {}, "Overview"),
    h("div.figures", {},
      figure(speakers.length, speakers.length === 1 ? "speaker" : "speakers"),
      figure(Number(minutes(sum("accepted_s"))).toLocaleString("en"), `minutes in ${counted(sum("clips"), "clip")}`),
      figure(minutes(sum("pending_s")), "minutes pending", "queue"),
      findings),
    h("div.columns", {},
      h("section.card.wide.speakers", {}, h("h2", {}, "Speakers"), table(["Name", "Minutes", "Sessions#", "Clips#", "Pending, min#", "Next"], rows)),
      h("section.card.ages", {}, h("h2", {}, "By age and gender"),
        table(["Age", ...shown.map((key) => `${genders[key]}#`)], ages.map((row) => [range(row), ...shown.map((key) => row[key] || "–")])))),
  );
  get("findings").then((cases) => fill(findings, h("b", {}, cases.length), `open finding${cases.length === 1 ? "" : "s"}`));
}
