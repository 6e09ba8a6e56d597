// The words of picking, in every language.
const en = {};

const zh: typeof en = {};

const ko: typeof en = {};

export const picking = { en, zh, ko };
