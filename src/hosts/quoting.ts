export const quoteSh = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

// PowerShell takes typographic quotes for plain ones.
export const quotePowerShell = (text: string) => `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;
