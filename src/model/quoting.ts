export const quoteSh = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** One word of a shell command, quoted only where it has to be. */
export const shellWord = (text: string) => (/^[\w@%+=:,./-]+$/.test(text) ? text : quoteSh(text));

// PowerShell takes typographic quotes for plain ones.
export const quotePowerShell = (text: string) => `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;
