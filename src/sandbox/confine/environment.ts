/** What tells programs of the sandbox's proxy. */
export function proxyVariables(port: number): Record<string, string> {
  const variables = [
    ...['http_proxy', 'https_proxy', 'all_proxy'].map((name) => [name, `http://127.0.0.1:${port}`] as const),
    ['no_proxy', 'localhost,127.0.0.1,::1,0.0.0.0,.localhost'] as const,
  ];
  return Object.fromEntries(variables.flatMap(([name, value]) => [name, name.toUpperCase()].map((as) => [as, value])));
}
