import type { EditorClient } from '../protocol/editor-client';
import type { Locations } from '../protocol/locations';

/** A client of the service, which is started if need be. Its schemas take long to build, so they load after activation. */
export async function openClient(where: Locations): Promise<EditorClient> {
  await (await import('../protocol/service-control')).ensureService(where);
  return new (await import('../protocol/editor-client')).EditorClient(where);
}
