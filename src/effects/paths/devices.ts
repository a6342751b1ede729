import { slashed } from './spelling';

const DISKS = /^\/dev\/((sd|hd|vd|xvd)[a-z]|(nvme|mmcblk|md|dm-|loop|r?disk)\d|(mapper|disk)\/|root$)/;
const STREAMS = /^([A-Z]:)?\/(dev\/(?!shm(\/|$))|proc\/self\/fd\/)/;
const WINDOWS_DISKS = /^\/\/\.\/(physicaldrive\d|[a-z]:)/i;

/** Whether the path names a stream or a device, and so no file. */
export function isDevice(file: string): boolean {
  const name = slashed(file);
  return STREAMS.test(name) || WINDOWS_DISKS.test(name);
}

export function isDiskDevice(file: string): boolean {
  return DISKS.test(file) || WINDOWS_DISKS.test(slashed(file));
}
