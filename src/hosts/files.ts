import fs from 'node:fs';

const TAIL_BYTES = 2 << 20;

/** Empty where the file cannot be read. */
export function textOfFile(file: string): string {
  try {
    // Reading a named pipe would stall the service.
    return fs.statSync(file).isFile() ? new TextDecoder().decode(fs.readFileSync(file)) : '';
  } catch {
    return '';
  }
}

/** The end of a transcript. Empty where it cannot be read. */
export function tail(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const { size } = fs.fstatSync(descriptor);
    const bytes = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
    return bytes.toString('latin1', 0, fs.readSync(descriptor, bytes, 0, bytes.length, size - bytes.length));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
