import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { openMachine, put } from '../../support/machine';
import { condaPackage, findProgram } from '../editor/support/install';

export const NODE = 'C:\\Program Files\\nodejs\\node.exe';
const RUN = fileURLToPath(new URL('run.cjs', import.meta.url));

/** A throw-away Windows under Wine, with Windows Node and the built Writ. It has neither git nor PowerShell. */
export function openWine(cleanUp, home) {
  const machine = openMachine((removeMachine) =>
    cleanUp(() => {
      spawnSync(findProgram('wineserver'), ['--kill'], { env, stdio: 'ignore' });
      spawnSync(findProgram('wineserver'), ['--wait'], { env, stdio: 'ignore' });
      removeMachine();
    }),
  );
  const prefix = path.join(machine.home, 'wine');
  const { WRIT_HOME: _, ...own } = machine.env;
  // The overrides keep Wine from fetching .NET and a browser, and from writing desktop menus.
  const env = {
    ...own,
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };
  const log = path.join(machine.temp, 'wine.log');

  /** Where a file on drive C: really is. */
  const real = (file) => path.join(prefix, 'drive_c', file.slice(3).replaceAll('\\', '/'));

  function wine(...args) {
    // Windows Node cannot use a Unix pipe.
    const output = fs.openSync(log, 'a');
    const { status } = spawnSync(findProgram('wine'), args, { env, stdio: ['ignore', output, output] });
    fs.closeSync(output);
    if (status !== 0) throw new Error(`wine ${args.join(' ')} failed:\n${fs.readFileSync(log, 'utf8')}`);
  }

  function run(program, args, { env: variables = {}, ...options } = {}) {
    const job = {
      program,
      args,
      cwd: home,
      env: { USERPROFILE: home, APPDATA: `${home}\\AppData`, ...variables },
      ...options,
    };
    put(real('C:\\job.json'), JSON.stringify(job));
    wine(NODE, 'C:\\run.cjs', 'C:\\job.json', 'C:\\result.json');
    return JSON.parse(fs.readFileSync(real('C:\\result.json'), 'utf8'));
  }

  return {
    real,
    run,
    boot() {
      const node = path.join(condaPackage('nodejs=20', 'win-64'), 'node.exe');
      fs.mkdirSync(prefix);
      // It stays, so that it is not started again for each program.
      spawnSync(findProgram('wineserver'), ['--persistent=600'], { env, stdio: 'ignore' });
      wine('winecfg', '-v', 'win10');
      // As `subst S: C:\` does.
      fs.symlinkSync('../drive_c', path.join(prefix, 'dosdevices', 's:'));
      fs.mkdirSync(real(home), { recursive: true });
      fs.cpSync(node, real(NODE));
      fs.cpSync(RUN, real('C:\\run.cjs'));
      fs.cpSync(DIST_FOLDER, real('C:\\writ'), { recursive: true });
    },
    writ: (args, options?) => run(NODE, ['C:\\writ\\writ.cjs', ...args], options),
    /** Runs a `.cmd` file. */
    batch: (file, args, options?) =>
      run('cmd.exe', ['/d /s /c', `""${file}" ${args}"`], { windowsVerbatimArguments: true, ...options }),
  };
}
