// The words of remote folders and transfers, in every language.
const en = {};

const zh: typeof en = {};

const ko: typeof en = {};

export const remotes = { en, zh, ko };
