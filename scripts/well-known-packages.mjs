// Writes src/catalog/well-known-packages.json. npm's list is the dependency `npm-high-impact`, and is not made here.
//
// usage: node scripts/well-known-packages.mjs PYPI_RANKING DEBIAN_SOURCES
//   PYPI_RANKING    PyPI's projects, one name a line, the most downloaded first
//   DEBIAN_SOURCES  the unpacked `Sources` index of Debian stable's main area
import { readFileSync, writeFileSync } from 'node:fs';

const MOST_PYTHON_PACKAGES = 5000;
/** A module under someone's own domain is left out: whoever buys the domain when it lapses can publish it. */
const GO_HOSTS = `golang.org google.golang.org cloud.google.com gopkg.in k8s.io sigs.k8s.io go.uber.org go.etcd.io
  go.mongodb.org go.opentelemetry.io gorm.io modernc.org github.com`.split(/\s+/);

const [ranking, index] = process.argv.slice(2).map((file) => readFileSync(file, 'utf8'));
if (!index) throw new Error('Give the ranking of PyPI and the Sources index of Debian. See the top of this script.');

const sources = index
  .split('\n\n')
  .map((record) => Object.fromEntries([...record.matchAll(/^([\w-]+): (.*)/gm)].map(([, key, value]) => [key, value])));
const loosely = (name) => name.toLowerCase().replace(/[-_.]+/g, '-');

const python = ranking.trim().split(/\s+/).slice(0, MOST_PYTHON_PACKAGES).map(loosely);
// Debian packs the crate `x` as `rust-x`, and an older series of it as `rust-x-0.8`.
const cargo = sources.flatMap(({ Package = '' }) => /^rust-([a-z\d-]+?)(?:-\d+\.\d+)?$/.exec(Package)?.[1] ?? []);
const go = sources
  .flatMap((source) => source['Go-Import-Path']?.split(/[\s,]+/) ?? [])
  .map((module) => module.replace(/(?:\/v\d+)?\/?$/, ''))
  .filter((module) => {
    // All that is below a listed path counts as listed, so the name of a host or an owner alone must not be.
    const [host, ...below] = module.split('/');
    return GO_HOSTS.includes(host) && below.length >= (host === 'github.com' ? 2 : 1);
  });

/** Lines of names, so that the file is small and a change of it can be read. */
const asLines = (names) =>
  [...new Set(names)]
    .sort()
    .join(' ')
    .match(/\S.{0,110}(?= |$)/g);
const lists = { python: asLines(python), cargo: asLines(cargo), go: asLines(go) };
writeFileSync(
  new URL('../src/catalog/well-known-packages.json', import.meta.url),
  `${JSON.stringify(lists, null, 2)}\n`,
);
