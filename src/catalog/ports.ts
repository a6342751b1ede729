/** Where development servers listen when they are given no port. */
export const DEV_SERVER_PORTS = [3000, 4000, 4173, 4200, 4321, 5000, 5173, 8000, 8080, 8081, 8787];

/** Where databases, search indexes and the like take HTTP. A project's code names these to call them, not to serve them. */
export const SERVICE_PORTS = [
  2375, 2379, 5984, 6333, 7474, 7700, 8086, 8108, 8123, 8200, 8500, 8983, 9200, 11434, 15672,
];
