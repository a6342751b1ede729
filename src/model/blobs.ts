/** Bytes by their git blob id: evidence text, proposed contents, and what undo puts back. */
export interface BlobStore {
  put(bytes: Uint8Array): string;
  get(blob: string): Uint8Array | undefined;
}
