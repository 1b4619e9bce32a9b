// A match's record, and its replay page.

import { download } from "./dom.js";
import { say } from "./words.js";

export async function saveRecord(api, { matchId, game }) {
  const record = await api.file("AuditService/ExportRecord", { matchId }, "application/jsonl");
  download(`${game}-${matchId.slice(0, 8)}.jsonl`, record);
}

// The tab is opened first, since a browser allows that only in answer to a click.
export async function openReplay(api, { matchId, game }, referee = false, seq = 0) {
  const tab = window.open();
  if (tab) tab.document.body.textContent = say("Checking every move…");
  try {
    const page = await api.file("replay", { matchId, referee }, "text/html");
    if (tab) tab.location = URL.createObjectURL(page) + (seq ? `#seq=${seq}` : "");
    else download(`${game}-${matchId.slice(0, 8)}.html`, page);
  } catch (error) {
    tab?.close();
    throw error;
  }
}
