import path from 'node:path';
import type { Field } from '../../../model/field';
import { type Data, literal, originsOf } from '../../data';
import { protectedField } from '../../finding';
import type { Invocation } from '../invocation';
import { type Handler, programs, withOptions } from '../subcommands';
import { isLoopback, request, requests } from './request';

const CURL_DATA = '-d --data --data-ascii --data-binary --json';
const CURL_PROXIES = '-x --proxy --preproxy --socks4 --socks4a --socks5 --socks5-hostname --doh-url';
const CURL_SIDE_FILES = '-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save --libcurl';
const CURL_VALUED =
  `${CURL_DATA} ${CURL_PROXIES} ${CURL_SIDE_FILES} --data-raw --data-urlencode --url-query -F --form --form-string ` +
  '-T --upload-file -X --request -H --header -o --output --output-dir --url -u --user -A --user-agent -e --referer -b ' +
  '--cookie -K --config -m --max-time --connect-timeout --retry --retry-delay --retry-max-time -w --write-out -r --range ' +
  '-C --continue-at -E --cert --key --cacert --capath --resolve --connect-to --unix-socket --abstract-unix-socket ' +
  '--max-redirs --limit-rate --proto --proto-redir --oauth2-bearer --aws-sigv4 --noproxy --interface -z --time-cond ' +
  '-Y -y -U --proxy-user --max-filesize --variable --netrc-file -Q --quote --tls-max --ciphers';

/** The data of options whose value may name a file, which `marker` finds the start of. */
async function dataOf(use: Invocation, options: string, marker?: RegExp): Promise<Data[]> {
  const data: Data[] = [];
  for (const word of use.values(options)) {
    const start = marker?.exec(word.text)?.[0].length;
    const file =
      start === undefined
        ? undefined
        : word.text
            .slice(start)
            .replace(/;\w+=.*/s, '')
            .replace(/^"(.*)"$/, '$1');
    data.push(file === undefined ? word : await use.read({ ...word, text: file }));
  }
  return data;
}

function proxiesOf(use: Invocation, options: string): Field[] {
  const variables = [...use.call.env].flatMap(([name, value]) =>
    /^(https?|all)_proxy$/i.test(name) && value.text ? value : [],
  );
  const rerouted = use.values('--resolve --connect-to').map(({ text }) => text.split(':')[2] ?? text);
  return [
    ...[...use.values(options), ...variables].map(({ text }) =>
      protectedField('url', text.includes('://') ? text : `http://${text}`),
    ),
    ...rerouted.filter((host) => !isLoopback(host)).map((host) => protectedField('host', host)),
  ];
}

/** The name under which a download is saved when none is given. */
function remoteName(url: Data, folder?: Data): Data {
  const name =
    /\/\/[^/]*\/(?:[^?#]*\/)?([^/?#]*)/.exec(url.text.includes('://') ? url.text : `//${url.text}`)?.[1] ||
    'index.html';
  return inFolder({ ...url, text: name, known: url.known || !/[$`]/.test(name) }, folder);
}

function inFolder(name: Data, folder?: Data): Data {
  return folder ? { ...name, text: path.join(folder.text, name.text), known: name.known && folder.known } : name;
}

const curl: Handler = async (use) => {
  if (use.has('-K --config --variable -Q --quote')) return use.unknown('with options that Writ does not follow');
  if (use.has('--unix-socket --abstract-unix-socket')) return use.unknown('which talks to a local socket');
  if (!use.has('-L --location --location-trusted -n --netrc --netrc-optional')) use.prediction.needs('named-server');
  const uploads = await dataOf(use, '-T --upload-file', /^/);
  const body = [
    ...(await dataOf(use, CURL_DATA, /^@/)),
    ...(await dataOf(use, '--data-urlencode', /^[^=@]*@/)),
    ...(await dataOf(use, '-F --form', /^[^=]*=[@<]/)),
    ...use.values('--data-raw --form-string'),
    ...uploads,
  ];
  const extras = [
    ...(await dataOf(use, '-H --header', /^@/)),
    ...(await dataOf(use, '--url-query', /^[^=@]*@/)),
    ...(await dataOf(use, '-b --cookie', /^(?=[^=]+$)/)),
  ];
  const inQuery = use.has('-G --get');
  const implied = uploads.length > 0 ? 'PUT' : body.length > 0 && !inQuery ? 'POST' : 'GET';
  for (const file of use.values(CURL_SIDE_FILES)) if (file.text !== '-') await use.write(file);
  if (use.has('-J --remote-header-name')) use.prediction.inexact('the server names the downloaded file');

  const folder = use.value('--output-dir');
  const outputs = use.values('-o --output').map((name) => inFolder(name, folder));
  return requests(
    use,
    [...use.operands, ...use.values('--url')].map((url, index) => ({
      url,
      query: inQuery ? body : [],
      method: use.value('-X --request')?.text.toUpperCase() ?? implied,
      body: inQuery ? uploads : body,
      carries: originsOf(...extras, ...body),
      fields: proxiesOf(use, CURL_PROXIES),
      output: outputs[index] ?? (use.has('-O --remote-name --remote-name-all') ? remoteName(url, folder) : undefined),
    })),
  );
};

const WGET_VALUED =
  '-O --output-document -P --directory-prefix -o --output-file -a --append-output -i --input-file --post-data ' +
  '--post-file --body-data --body-file --method --header -U --user-agent --user --password -T --timeout -t --tries -w ' +
  '--wait -e --execute -l --level -A --accept -R --reject --config --load-cookies --referer --limit-rate ' +
  '--progress --waitretry --connect-timeout --read-timeout --cut-dirs --ca-certificate --http-user --http-password';

const wget: Handler = async (use) => {
  const scripted = use.values('-e --execute').some(({ text }) => !/^robots\b/.test(text));
  if (scripted || use.has('-i --input-file --config --use-askpass'))
    return use.unknown('with options that Writ does not follow');
  const body = [...use.values('--post-data --body-data'), ...(await dataOf(use, '--post-file --body-file', /^/))];
  if (use.has('-r --recursive -m --mirror -p --content-disposition'))
    use.prediction.inexact('the server names the downloaded files');
  for (const log of use.values('-o --output-file')) await use.write(log);
  const saved = (url: Data) => {
    const name = remoteName(url, use.value('-P --directory-prefix'));
    // wget keeps a file that is in the way, and numbers the new one.
    const taken = use.prediction.disk.entry(use.resolve(name)) && !use.has('-N --timestamping -c --continue');
    return taken ? { ...name, text: `${name.text}.1` } : name;
  };
  return requests(
    use,
    use.operands.map((url) => ({
      url,
      method: use.value('--method')?.text.toUpperCase() ?? (body.length > 0 ? 'POST' : 'GET'),
      body,
      fields: proxiesOf(use, ''),
      output: use.has('--spider') ? undefined : (use.value('-O --output-document') ?? saved(url)),
    })),
  );
};

/** `http [METHOD] URL [ITEM…]`, where an item is a header (`a:b`), a query (`a==b`), data (`a=b`) or a file (`a@f`). */
const httpie: Handler = async (use) => {
  const named =
    /^[a-z]+$/i.test(use.operands[0]?.text ?? '') && use.operands.length > 1 && use.operands[0]?.text !== 'localhost';
  const [url, ...items] = use.operands.slice(named ? 1 : 0);
  if (!url) return {};
  const body = [...use.values('--raw'), ...(use.call.stdin && !use.has('--ignore-stdin -I') ? [use.call.stdin] : [])];
  const carries = [];
  for (const item of items) {
    const [, separator = '', value = ''] = /^[^:=@]*(:=@|==@|=@|:@|:=|==|[:=@])(.*)/s.exec(item.text) ?? [];
    const data = separator.endsWith('@') ? await use.read({ ...item, text: value.replace(/;type=.*/, '') }) : item;
    if (/^(:|==)@?$/.test(separator)) carries.push(...data.origins);
    else body.push(data);
  }
  return request(use, {
    url: { ...url, text: url.text.replace(/^:(?=\d)/, 'localhost:').replace(/^:(?=\/|$)/, 'localhost') },
    method: (named ? use.operands[0] : literal(body.length > 0 ? 'POST' : 'GET'))?.text.toUpperCase() ?? 'GET',
    body,
    carries,
    fields: proxiesOf(use, '--proxy'),
    output: use.value('-o --output') ?? (use.has('-d --download') ? remoteName(url) : undefined),
  });
};

export const HTTP_PROGRAMS = programs({
  curl: withOptions(CURL_VALUED, curl),
  wget: withOptions(WGET_VALUED, wget),
  'http https xh xhs': withOptions(
    '-a --auth -A --auth-type -o --output -p --print --raw --session --proxy --timeout --verify --pretty',
    httpie,
  ),
});
