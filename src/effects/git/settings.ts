import picomatch from 'picomatch';

const keys = (patterns: string) => picomatch(patterns.split(/\s+/), { bash: true, dot: true, flags: 's' });

/** Settings whose value is a command that git runs. */
export const namesCommand = keys(`core.{pager,editor,sshcommand,fsmonitor,askpass,gitproxy,alternaterefscommand} pager.*
  sequence.editor diff.external diff.*.{command,textconv} filter.*.{clean,smudge,process} merge.*.driver
  {difftool,mergetool,browser,man}.*.{cmd,path} interactive.difffilter gpg.program gpg.*.{program,defaultkeycommand}
  credential.helper credential.*.helper remote.*.{uploadpack,receivepack} uploadpack.packobjectshook
  trailer.*.{cmd,command} hook.*.command`);

/** Settings that send git's traffic elsewhere, or weaken its checks of the other side. */
export const redirectsTraffic = keys(`url.*.{insteadof,pushinsteadof} remote.*.{url,pushurl,proxy,vcs} submodule.*.url
  http.{,*.}{proxy,sslverify,sslcainfo,sslcapath,curloptresolve} protocol.{,*.}allow lfs.{url,pushurl}`);

/** Settings that bring in others, or move the work tree. */
export const hidesSettings = keys('include.path includeif.*.path core.worktree');

/** Settings that change how git looks or signs its work, and never which files or refs a command changes. */
export const isCosmetic =
  keys(`{user,author,committer,color,advice,log,column,format,grep,blame,pretty,status,i18n,gui}.*
  {gc,maintenance,pack,index,feature}.* safe.directory init.defaultbranch {commit,tag}.gpgsign commit.verbose
  core.{quotepath,abbrev,whitespace,longpaths,untrackedcache,preloadindex,compression,commentchar} {branch,tag}.sort
  diff.{algorithm,renames,renamelimit,noprefix,mnemonicprefix,colormoved,context,submodule} merge.conflictstyle`);

/** Settings that tune a command, without making git run a program, go elsewhere, or overwrite more than it is told to. */
const isTuning = keys(`core.{autocrlf,eol,safecrlf,filemode,ignorecase,symlinks,precomposeunicode,excludesfile}
  {pull,rebase,fetch,rerere,apply,am,stash,checkout}.* merge.{ff,log,stat,autostash,renames,renamelimit,verbosity}
  push.{default,autosetupremote,followtags} commit.{template,cleanup} gpg.format protocol.version
  branch.{autosetupmerge,autosetuprebase} branch.*.{description,rebase} remote.*.{fetch,prune,tagopt}
  http.{postbuffer,version,lowspeedlimit,lowspeedtime} core.sparsecheckout{,cone} extensions.worktreeconfig`);

/** Values that switch a program off, or name one that only passes text on. */
const INERT_COMMAND = /^(|cat|true|false|:|0|no|off|less( -[A-Za-z]+)*)$/;

export function isInertCommand(value: string): boolean {
  return INERT_COMMAND.test(value.trim());
}

/** Whether storing this setting cannot make a later command run or reach anything new. An unlisted one may. */
export function isHarmless(key: string, value: string | undefined): boolean {
  if (/^(core\.(pager|editor)|pager\..*)$/s.test(key)) return value === undefined || isInertCommand(value);
  return isCosmetic(key) || isTuning(key);
}

/** A key as git lists it: only a subsection keeps its letter case. */
export function normalKey(key: string): string {
  return key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());
}
