import { anywhere } from './anywhere';
import { folded, slashed } from './spelling';

const isSecretName = anywhere(`.env .env.* .env-* .env_* *.env .envrc.local .dev.vars
  id_{rsa,dsa,ecdsa,ed25519}{,_sk,.bak,.old} *.{p12,pfx,jks,keystore,ppk,kdbx} master.key
  .netrc _netrc .pgpass .my.cnf .git-credentials .htpasswd .vault-token .pypirc .s3cfg
  {credentials,.credentials,secrets,.secrets}.{json,yml,yaml,toml,ini,txt} .secrets client_secret*.json
  *service{-,_,}account*.json *.tfstate *.tfstate.backup kubeconfig
  .ssh .ssh/** .gnupg .gnupg/** .aws .aws/credentials .aws/{sso,cli}/cache/** .azure .azure/** .password-store/**
  .kube .kube/config .docker/config.json .config/gcloud .config/gcloud/** .config/gh .config/gh/hosts.yml
  .config/glab-cli/config.yml .config/git/credentials .config/github-copilot/{apps,hosts}.json
  .config/rclone/rclone.conf .cargo/credentials{,.toml} .gem/credentials .terraform.d/credentials.tfrc.json
  .codex/auth.json .gemini/oauth_creds.json library/keychains/**
  etc/{shadow,gshadow} etc/ssh/ssh_host_*_key proc/*/environ run/secrets/**`);

const isHarmless = anywhere(`*{.,-,_}{example,sample,template,tmpl,tpl,dist,defaults,schema}{,.*}
  {example,sample,template}.env .env.{d.ts,ts,js,mjs,cjs,md} *.pub .ssh/{config,known_hosts*,authorized_keys}
  {node_modules,site-packages}/**`);

/** Files that hold a secret in some projects and none in others, with the sign of one. */
const SECRET_IF: [ReturnType<typeof anywhere>, RegExp][] = [
  [anywhere('*.{pem,key,p8,asc}'), /PRIVATE KEY|^[0-9a-f]{32,}\s*$/],
  [anywhere('.npmrc .yarnrc .yarnrc.yml'), /(_auth|_authToken|_password|npmAuthToken)"?\s*[=:]\s*"?[^\s$"]/],
  [anywhere('.envrc *.tfvars'), /(secret|token|password|api_?key)\w*\s*=\s*["']?[^\s$"']/i],
];

/** Whether a file, or a folder as a whole, holds secrets. `text` is asked only where the name does not settle it. */
export function isSecretPath(file: string, text: () => string | undefined = () => undefined): boolean {
  const name = folded(slashed(file)).replace(/^\/+/, '');
  if (isSecretName(name)) return !isHarmless(name);
  const sign = SECRET_IF.find(([matches]) => matches(name))?.[1];
  if (!sign || isHarmless(name)) return false;
  const content = text();
  return content === undefined || sign.test(content);
}
