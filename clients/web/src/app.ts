// The served pages are one script. Each page's HTML says which part of it to show.

import { openConsole } from "./console/main";
import { loadLanguage } from "./shared/language";
import { openTable } from "./table/main";
import { openViewer } from "./viewer/served";

const PAGES: Record<string, () => Promise<void>> = { console: openConsole, table: openTable, viewer: openViewer };

await loadLanguage();
await PAGES[document.body.dataset.page ?? "console"]();
