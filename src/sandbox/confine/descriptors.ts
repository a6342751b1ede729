// What the command inherits from the agent's shell was opened outside the sandbox. Through /proc/self/fd a program can
// open such a file again for writing, or walk the whole disk from such a folder.
import fs from 'node:fs';
import { COMMAND_STDIO } from './script';

/** Where the sandbox shows the file that is the command's input, read-only. */
export const INPUT_FILE = '/dev/input-file';

export interface Inherited {
  /** The devices, such as a terminal, that its input and outputs are open on. */
  devices: string[];
  /** The file that its input comes from. The sandbox opens that again. */
  input?: { file: string; position: number };
}

/** Of the launcher with this process id. Throws if its input or an output cannot be passed on safely. */
export function inheritedDescriptors(pid: number): Inherited {
  const inherited: Inherited = { devices: [] };
  for (const descriptor of COMMAND_STDIO) {
    const link = `/proc/${pid}/fd/${descriptor}`;
    const stat = fs.statSync(link);
    const info = fs.readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8');
    const flags = Number.parseInt(/^flags:\s*(\d+)/m.exec(info)?.[1] ?? '', 8);
    const file = fs.readlinkSync(link);
    const writes = (flags & (fs.constants.O_WRONLY | fs.constants.O_RDWR)) !== 0;
    if (stat.isCharacterDevice()) inherited.devices.push(file);
    else if (stat.isDirectory()) throw new Error(`its input or output is the folder ${file}`);
    // A here-document is a file with no name.
    else if (stat.isFile() && stat.nlink > 0 && !writes) {
      if (descriptor !== COMMAND_STDIO[0]) throw new Error(`its output is ${file}, which was opened for reading`);
      inherited.input = { file, position: Number(/^pos:\s*(\d+)/m.exec(info)?.[1]) };
    }
  }
  return inherited;
}
