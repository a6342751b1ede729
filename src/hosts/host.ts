import type { HostEvent, Reply } from '../model/event';

/** One payload, read. */
export interface Delivery {
  event: HostEvent;
  /** Whether the host shows its own prompt for `ask`, or at least does not run the call. */
  canAsk: boolean;
  /** What the hook prints. Empty is no opinion. */
  spell(reply: Reply): string;
}

export interface Host {
  label: string;
  /** Never throws: a payload that cannot be read is `unreadable`, with the denial to print. */
  read(payload: string): Delivery | { unreadable: string; denial: string };
}
