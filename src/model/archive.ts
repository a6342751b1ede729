import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { unpackTar } from 'modern-tar';

const LARGEST_UNPACKED = 64 * 1024 * 1024;

/** The names of zip and tar archives, which is what most kinds of package are. */
export const ARCHIVE = /\.(zip|whl|[jw]ar|vsix|nupkg|xpi|t(ar\.)?gz|tar|crate|gem)$/i;

export interface Member {
  name: string;
  /** The target of a symbolic link. */
  link?: string;
  data?: Uint8Array;
}

/**
 * The files in a zip archive or a tar archive, plain or gzipped, with the data of those up to `largest` bytes.
 * Nothing for any other format, or a damaged one.
 */
export async function membersOf(archive: Uint8Array, largest = -1): Promise<Member[] | undefined> {
  try {
    if (archive[0] === 0x50 && archive[1] === 0x4b) {
      const names: string[] = [];
      let room = LARGEST_UNPACKED;
      const inflated = unzipSync(archive, {
        filter({ name, originalSize }) {
          names.push(name);
          if (originalSize > largest) return false;
          room -= originalSize;
          return room >= 0;
        },
      });
      return names.filter((name) => !name.endsWith('/')).map((name) => ({ name, data: inflated[name] }));
    }
    const tar = archive[0] === 0x1f ? gunzipSync(archive, { maxOutputLength: LARGEST_UNPACKED }) : archive;
    return (await unpackTar(tar, { strict: true }))
      .filter(({ header }) => header.type !== 'directory')
      .map(({ header: { name, type, linkname, size }, data }) => ({
        name,
        link: type === 'symlink' ? linkname : undefined,
        data: size <= largest ? data : undefined,
      }));
  } catch {
    return undefined;
  }
}
