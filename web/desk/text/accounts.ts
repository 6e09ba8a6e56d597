// The words of the Passwords page, in every language.
const en = {};

const zh: typeof en = {};

const ko: typeof en = {};

export const accounts = { en, zh, ko };
