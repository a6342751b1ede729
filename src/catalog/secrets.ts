// Where secrets lie. The gate asks before one is shown, and both sandboxes hide them.
import { isFixture, isTest } from './file-kinds';
import { anywhere, expanded, names } from './globs';

const onMac = (text: string) => text.split(', ').map((name) => `Library/Application Support/${name}`);

/** Below the home folder: files and whole folders of keys, tokens, cookies and shell histories. */
export const CREDENTIALS = names(`
  .ssh .gnupg .password-store .local/share/keyrings .pki .netrc .git-credentials .config/git/credentials .env
  .aws/credentials .aws/{sso,cli}/cache .azure .kube/config .docker/config.json .oci/config .s3cfg .boto
  .config/{gcloud,doctl,op,sops,stripe,hub} .config/rclone/rclone.conf .config/containers/auth.json
  .config/gh/hosts.yml .config/glab-cli/config.yml .config/github-copilot/{apps,hosts}.json
  {.config/,}.wrangler/config .fly/config.yml .config/netlify/config.json .local/share/com.vercel.cli
  .config/configstore/firebase-tools.json .sentryclirc .databrickscfg .kaggle .cache/huggingface/{token,stored_tokens}
  .vault-token .terraform.d/credentials.tfrc.json .pulumi/credentials.json .pgpass .my.cnf
  .pypirc .config/pypoetry/auth.toml .local/share/uv/credentials .cargo/credentials{,.toml} .gem/credentials
  .config/composer/auth.json .{bash,zsh,python,node_repl,psql}_history .local/share/fish/fish_history
  .mozilla .thunderbird .config/{google-chrome,chromium,BraveSoftware,microsoft-edge,Slack} .Xauthority
  .config/code-server/config.yaml .claude/.credentials.json .codex/auth.json .gemini/{oauth_creds.json,.env}
  .qwen/{oauth_creds.json,.env} .pi/agent/auth.json .local/share/opencode/auth.json .cline/data/{secrets,settings/providers}.json
  Library/{Keychains,Cookies}`)
  .flatMap(expanded)
  .concat(
    onMac('Google/Chrome, Chromium, BraveSoftware, Microsoft Edge, Firefox, Arc, Slack, com.vercel.cli'),
    onMac('pypoetry/auth.toml'),
  );

/** Below the home folder: what an agent may read, and unseen code has no use for. Conversations, mail and profiles. */
const PRIVATE = names(`
  .aws .kube .docker .oci .fly .wrangler .terraformrc .orbstack .colima
  .config/{gh,glab-cli,rclone,netlify,Code,Cursor,github-copilot,code-server} .vscode-server/data
  .local/share/code-server .claude/{history.jsonl,projects} .claude.json .codex/sessions .copilot/{config,mcp-config}.json`)
  .flatMap(expanded)
  .concat(
    ['Safari', 'Mail', 'Messages', 'Group Containers', 'Containers'].map((name) => `Library/${name}`),
    onMac('Code, Cursor, Claude'),
  );

/** Below the home folder: what no sandbox shows. */
export const HIDDEN_AT_HOME = [...PRIVATE, ...CREDENTIALS];

/** Below the home folder: settings that builds need, which may also hold a token. A sandbox shows them without it. */
export const SETTINGS_WITH_TOKENS = names('.npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pip/pip.conf .pip/pip.conf');

const isSecretName = anywhere([
  ...CREDENTIALS.filter((name) => name !== '.env').flatMap((name) => [name, `${name}/**`]),
  ...names(`.env .env.* .env-* .env_* *.env .envrc.local .dev.vars .aws .kube .config/gh
    id_{rsa,dsa,ecdsa,ed25519}{,_sk} *.{p12,pfx,jks,keystore,ppk,kdbx} master.key _netrc .htpasswd
    {credentials,.credentials,secrets,.secrets}.{json,yml,yaml,toml,ini,txt} .secrets client_secret*.json
    *service{-,_,}account*.json *.tfstate kubeconfig
    etc/{shadow,gshadow} etc/ssh/ssh_host_*_key proc/*/environ run/secrets/**`),
]);

const isHarmless = anywhere(
  names(`*{.,-,_}{example,sample,template,tmpl,tpl,dist,defaults,schema}{,.*}
    {example,sample,template}.env .env.{d.ts,ts,js,mjs,cjs,md} *.pub .ssh/{config,known_hosts*,authorized_keys}
    {node_modules,site-packages}/**`),
);

/** Files that hold a secret on some machines and none on others, with the sign of one. */
const SECRET_IF: [ReturnType<typeof anywhere>, RegExp][] = [
  [anywhere(['*.{pem,key,p8,asc}']), /PRIVATE KEY|^[0-9a-f]{32,}\s*$/],
  [anywhere(SETTINGS_WITH_TOKENS), /(_auth|token|password)"?\s*[=:]\s*"?[^\s$"]|:\/\/[^/\s$]+:[^/\s$]+@/i],
  [
    anywhere(names('.envrc *.tfvars .terraformrc .gradle/gradle.properties')),
    /(secret|token|password|api_?key)\w*\s*=\s*["']?[^\s$"']/i,
  ],
  [anywhere(['.m2/settings.xml']), /<(password|passphrase)>\s*[^\s$<]/],
];

const PACKED = /(?<=[^/\\])\.(?:gz|bz2|xz|zst|lz4|lzma|br|Z)$/;
const BACKUP = /(?<=[^/\\])(?:\.(?:bak|backup|old|orig)|~)$/;

/** Whether a file is compressed, so that its bytes say nothing of what it holds. */
export function isPacked(file: string): boolean {
  return PACKED.test(file);
}

/** Whether a file, or a folder as a whole, holds secrets. `text` is asked only where the name does not settle it. */
export function isSecretPath(file: string, text: () => string | undefined = () => undefined): boolean {
  if (isPacked(file)) return isSecretPath(file.replace(PACKED, ''));
  if (BACKUP.test(file) && isSecretPath(file.replace(BACKUP, ''), text)) return true;
  if (isSecretName(file)) return !isHarmless(file);
  const sign = SECRET_IF.find(([matches]) => matches(file))?.[1];
  if (!sign || isHarmless(file)) return false;
  const content = text();
  return content === undefined || sign.test(content);
}

/** The same for a path of which only a part is known. Most armoured files are signatures and public keys. */
export function mayBeSecretPath(spelling: string): boolean {
  return isSecretPath(spelling, () => (spelling.endsWith('.asc') && !/priv|sec/i.test(spelling) ? '' : undefined));
}

/** A key is known by its text, whatever it is called: a cloud's service account, a deploy key. */
export function isKeyFile(file: string, size: number, text: () => string | undefined): boolean {
  const mayBe =
    size < 8000 &&
    /(?:\.json|[/\\][^./\\]+)$/.test(file) &&
    !isHarmless(file) &&
    !isTestData(file.split(/[/\\]/).slice(-3).join('/'));
  return mayBe && /(?:^|"private_?key":\s*")-----BEGIN [A-Z ]*PRIVATE KEY/i.test(text() ?? '');
}

/** Tests and their fixtures are full of made-up keys. `name` is relative to the project, with slashes. */
export function isTestData(name: string): boolean {
  return isTest(name) || isFixture(name);
}
