// The launcher on Linux. It starts no Node of its own: a keeper that is already running tells it how to start the
// sandbox. The command is still its own child, and so has the host's descriptors, limits and control group.
import { quoteSh } from '../../model/quoting';
import { CANNOT_RUN } from './launch';

export const FORWARDED_SIGNALS = ['INT', 'TERM', 'HUP', 'QUIT', 'USR1', 'USR2', 'WINCH'];

/** The command's own stdin, stdout and stderr. Bubblewrap would hold 0, 1 and 2 open as long as anything lingers. */
export const COMMAND_STDIO = [4, 5, 6];
/** Where bubblewrap says which process is the sandbox's first, and where it reads its options. */
export const BUBBLEWRAP_FD = { info: 3, options: 7 };

/**
 * A keeper's folder has three named pipes. On `calls` the launcher says `PID DESCRIPTOR`, and later `signal NAME` and
 * `ended STATUS`. On `orders` it gets code to run: `run OPTIONS WORDS...`, or its last words. Bubblewrap writes to
 * `errors`. The file `taken` stands there while the keeper is busy. A keeper that cannot serve a call just exits.
 */
export function linuxScript(
  program: (name: string) => string,
  { node, permits, hooks }: { node: string; permits: string; hooks: string },
): string {
  return `#!${program('bash')} -p
# Written by Writ.
${hooks}
unset TMOUT FUNCNEST POSIXLY_CORRECT; LC_ALL=C
set -o noclobber
for fd in 0 1 2; do [ -e /proc/self/fd/$fd ] || eval "exec $fd<>/dev/null"; done
exec 4<&0 5>&1 6>&2 <>/dev/null >&0 2>&0
words=("\${@:2}") hasRun=

# What else is inherited was opened outside the sandbox, and would lead out of it.
close_from() { for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd < $1)) || exec {fd}>&-; done; }

run() {
  hasRun=yes
  for name in ${FORWARDED_SIGNALS.join(' ')}; do trap "signalled=yes; echo signal $name >&$calls" "$name"; done
  # In a process group of its own, or a signal to the host's would end bubblewrap before the command has heard it.
  set -m
  (exec 2<>"$keeper/errors" 3>&2 7<"$1" && shift && close_from 8 && exec -c "$@" "\${words[@]}") &
  set +m
  until signalled=; wait $!; status=$?; [ -z "$signalled" ]; do :; done
  echo ended $status >&$calls
}

connect() { exec {calls}<>"$keeper/calls" {spare}<>"$keeper/orders" {orders}<"$keeper/orders"; }

obey() {
  exec {spare}>&-
  echo $$ $calls >&$calls
  while IFS= read -r -d '' -u $orders order; do eval "$order"; done
  exec {calls}>&- {orders}<&-
  [ -z "$hasRun" ] || { echo "Writ's sandbox broke down, which ended the command." >&6; exit 1; }
}

for pipe in ${permits}/*.keeper/calls; do keeper=\${pipe%/*}; : >"$keeper/taken" && connect && obey; done

keeper=${permits}/$$-$RANDOM.keeper
${quoteSh(program('mkdir'))} -p "$keeper" && : >"$keeper/taken" && ${quoteSh(program('mkfifo'))} "$keeper"/{calls,orders,errors} && connect && {
  (exec >&$spare && cd / && close_from 3 && exec -c ${quoteSh(program('setsid'))} ${node} "$keeper" &)
  obey
}
echo 'Writ could not start its sandbox, so the command did not run: its keeper did not start' >&6
exit ${CANNOT_RUN}
`;
}
