/** Where only an administrator can write. No variable moves it, since any user can set one. */
export function managedPolicyFile(platform: NodeJS.Platform = process.platform): string {
  if (platform === 'win32') return 'C:\\Program Files\\Writ\\policy.json';
  return platform === 'darwin' ? '/Library/Application Support/Writ/policy.json' : '/etc/writ/policy.json';
}
