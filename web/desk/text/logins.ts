// The words of signing in, in every language.
const en = {};

const zh: typeof en = {};

const ko: typeof en = {};

export const logins = { en, zh, ko };
