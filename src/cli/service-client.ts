import { EditorClient } from '../protocol/editor-client';
import { locations } from '../protocol/locations';
import { ensureService } from '../protocol/service-control';

/** The service is the only writer of state, so commands that change it go through there. */
export async function service(): Promise<EditorClient> {
  const where = locations();
  await ensureService(where);
  return new EditorClient(where);
}
