/** Text that common bots and CI services take as an order. */
const COMMANDS = [
  // "/deploy production", but not a path such as "/api/cart" or "/tmp is full".
  /^[ \t]*\/[a-z][\w-]*(?=[ \t]|$)(?! (?:is|was|has|returns|fails|and|or|now|still|should)\b).*/gim,
  /^[ \t]*[.!](?:deploy|noop|lock|unlock|merge|release|publish)\b.*/gim,
  // A bot may have any name. People are seldom given a bare order.
  /^[ \t]*@[\w-]+[ \t]+(?:merge|deploy|release|publish|apply|approve|queue|rebase|retest|rerun|backport)\b/gim,
  /^[ \t]*(?:bors (?:r[+=]|merge|try|delegate)|atlantis (?:apply|plan|unlock)|(?:ok to test|retest this please)[ \t]*$)/gim,
  /(?<![\w`/])@(?:[\w-]+[-_]bot|dependabot|github-actions|[\w-]+\[bot\]|bors|mergifyio|renovate|claude|codex|copilot|cursor|coderabbitai|gemini-cli)(?![\w/-])[ \t]+\w+/gi,
  /\[(?:skip[ -](?:ci|actions)|(?:ci|actions)[ -]skip|no ci|deploy|release|publish)\](?![([:])/gi,
];

/** The commands in a message. Bots leave code blocks alone. */
export function botCommandsIn(message: string): string[] {
  const prose = message.replace(/^ {0,3}```[\s\S]*?^ {0,3}```/gm, '');
  return COMMANDS.flatMap((pattern) => prose.match(pattern) ?? []).map((command) => command.trim());
}

/** The user typed the command, or said it in words: "tell dependabot to rebase". */
export function isAskedIn(prompt: string, command: string): boolean {
  const spoken = command.toLowerCase().replace(/^@(\S+)\s+/, '$1 to ');
  return prompt.includes(command) || (command.startsWith('@') && prompt.toLowerCase().includes(spoken));
}
