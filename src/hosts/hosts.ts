import type { HostName } from '../model/action';
import type { Host } from './host';

export const HOSTS: Partial<Record<HostName, Host>> = {};
