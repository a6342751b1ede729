import path from 'node:path';
import { type Data, joined, literal, unresolved } from '../../data';
import { Options } from '../../programs/options';
import type { Bash } from '../bash';
import type { Flow, State } from '../state';
import { scalarOf, setVariable, valuesOf, withVariable } from '../variables';
import type { BuiltinTable } from './builtin';

export const FOLDER_BUILTINS: BuiltinTable = {
  cd(bash, args) {
    const options = new Options(args);
    const [target = scalarOf(bash, 'HOME')] = options.operands;
    if (target?.text === '-' && (bash.state.adrift || bash.walk.doubt > 0))
      bash.walk.prediction.inexact('cd - may lead to a folder from before the command');
    return changeFolder(bash, target?.text === '-' ? scalarOf(bash, 'OLDPWD') : target, options.has('-P'));
  },
  async pushd(bash, [target]) {
    const stack = [here(bash), ...valuesOf(bash, 'DIRSTACK')];
    await bash.print(unresolved(''));
    const { ok, failed } = changeFolder(bash, target && !/^[-+]/.test(target.text) ? target : undefined);
    const pushed = (state?: State) => state && withVariable(state, 'DIRSTACK', { values: stack });
    // On an empty stack, `popd` stays where a failed `pushd` left the shell.
    return { ok: pushed(ok), failed: ok && !bash.state.variables.has('DIRSTACK') ? pushed(failed) : failed };
  },
  async popd(bash, args) {
    const [top, ...stack] = valuesOf(bash, 'DIRSTACK');
    if (!top?.many) setVariable(bash, 'DIRSTACK', stack);
    await bash.print(unresolved(''));
    return changeFolder(bash, args.length > 0 ? undefined : top);
  },
  async pwd(bash, args) {
    const physical = new Options(args).has('-P') && !bash.state.adrift;
    await bash.print(joined([physical ? literal(bash.cwd) : here(bash), literal('\n')]));
    return bash.end('ok');
  },
};

function here(bash: Bash): Data {
  return scalarOf(bash, 'PWD') ?? unresolved('$PWD');
}

function changeFolder(bash: Bash, target: Data | undefined, physical = false): Flow {
  const { state, walk } = bash;
  const { disk } = walk.prediction;
  const from = here(bash);
  const left = withVariable(state, 'OLDPWD', { values: [from] });
  const anchored = !state.adrift && !state.variables.has('CDPATH');
  if (!target?.known || !(anchored || path.isAbsolute(target.text)))
    return { ok: withVariable({ ...left, adrift: true }, 'PWD', undefined), failed: state };

  // The shell takes `..` from the path by which it came, not from where a link led.
  const start = from.known && disk.resolve('/', from.text) === bash.cwd ? from.text : bash.cwd;
  const spelled = physical ? disk.resolve(bash.cwd, target.text) : path.resolve(start, target.text);
  const folder = disk.resolve('/', spelled);
  const shown = spelled === folder ? undefined : { values: [literal(spelled)] };
  const ok = withVariable({ ...left, folders: [folder], adrift: false }, 'PWD', shown);
  if (disk.entry(folder)?.type === 'directory') return { ok };
  return { ok: walk.prediction.settled ? undefined : ok, failed: state };
}
