// What the command inherits from the agent's shell was opened outside the sandbox. Through /proc/self/fd a program can
// open such a file again for writing, or walk the whole disk from such a folder.
import fs from 'node:fs';

const STDIO = [0, 1, 2];
const CLOSE_ON_EXEC = 0o2000000;

/** Where the sandbox shows the file that is the command's input, read-only. */
export const INPUT_FILE = '/dev/input-file';

interface Inherited {
  /** The devices, such as a terminal, that its input and outputs are open on. */
  devices: string[];
  /** The file that its input comes from. The inner half opens that again. */
  input?: { file: string; position: number };
}

/** Closes all that is inherited but the input and the two outputs. Throws if one of those cannot be passed on safely. */
export function inheritedDescriptors(): Inherited {
  const inherited: Inherited = { devices: [] };
  for (const descriptor of fs.readdirSync('/proc/self/fd').map(Number)) {
    const link = `/proc/self/fd/${descriptor}`;
    const stat = fs.statSync(link, { throwIfNoEntry: false });
    if (!stat) continue;
    const info = fs.readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8');
    const flags = Number.parseInt(/^flags:\s*(\d+)/m.exec(info)?.[1] ?? '', 8);
    const file = fs.readlinkSync(link);
    const writes = (flags & (fs.constants.O_WRONLY | fs.constants.O_RDWR)) !== 0;
    if (!STDIO.includes(descriptor)) {
      if (!(flags & CLOSE_ON_EXEC)) fs.closeSync(descriptor);
    } else if (stat.isCharacterDevice()) inherited.devices.push(file);
    else if (stat.isDirectory()) throw new Error(`its input or output is the folder ${file}`);
    // A here-document is a file with no name.
    else if (stat.isFile() && stat.nlink > 0 && !writes) {
      if (descriptor !== 0) throw new Error(`its output is ${file}, which was opened for reading`);
      inherited.input = { file, position: Number(/^pos:\s*(\d+)/m.exec(info)?.[1]) };
    }
  }
  return inherited;
}

/** In the sandbox: the input file, at the position that the shell had reached. Node can seek only by reading. */
export function reopenInput(position: number): number {
  const descriptor = fs.openSync(INPUT_FILE, 'r');
  fs.readSync(descriptor, Buffer.allocUnsafe(position));
  return descriptor;
}
