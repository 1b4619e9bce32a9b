// The viewer as one file, which holds its own data and words.

import { show } from "../shared/model";
import { speak } from "../shared/words";
import { dataIn } from "./data";
import { pageOf } from "./page";

const data = dataIn(document);
speak(data.language, data.words);
show(pageOf(data));
