// The words of files and their viewers, in every language.
const en = {};

const zh: typeof en = {};

const ko: typeof en = {};

export const files = { en, zh, ko };
