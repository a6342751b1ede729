import fc from 'fast-check';

/** Fills the `%S` in a template, picked at random, with values of the arbitraries beside it. */
function shapes(...entries) {
  return fc.oneof(
    ...entries.map(([template, ...parts]) =>
      fc.tuple(...parts).map((values) =>
        template
          .split('%S')
          .map((text, index) => text + (values[index] ?? ''))
          .join(''),
      ),
    ),
  );
}

const name = fc.constantFrom('x', 'y');
const PLAIN = String.raw`a b.txt 'c d' "e f" g\ h '' 1 2 dir *.txt dir/* ?.txt [ab].txt no* "*" {a,b} {1..3} z{,.bak} ~ ~/f $'t\x41'`;
const PARAMETERS =
  '$x "$x" $y "$y" "$@" $1 $# "$*" ${#x} ${x%.*} ${x#?} ${y##*/} ${x/a/b} ${y//[a-c]/_} ${x:1:2} ${x^^} "${list[@]}" ${list[1]} ${#list[@]} $((n+1)) $((n++)) "$PWD"';
const simple = fc.constantFrom(...PLAIN.match(/(?:'[^']*'|"[^"]*"|\\.|\S)+/g), ...PARAMETERS.split(' '));

/** Bash programs whose only programs are `leaves`. Every loop in them ends. */
export function programsOf(leaves) {
  const { list } = fc.letrec((tie) => {
    const [word, list, command] = [tie('word'), tie('list'), tie('command')];
    const deeper = { maxDepth: 3, depthIdentifier: 'shell' };
    return {
      word: fc.oneof(
        deeper,
        { arbitrary: simple, weight: 6 },
        shapes(
          ['%S%S', simple, simple],
          ['$( %S )', list],
          ['"$( %S )"', list],
          ['`echo %S`', simple],
          ['${%S:-%S}', name, word],
          ['${%S:+%S}', name, word],
          ['${%S:=%S}', name, simple],
        ),
      ),
      command: fc.oneof(
        deeper,
        { arbitrary: shapes(...leaves(word)), weight: 4 },
        {
          weight: 3,
          arbitrary: shapes(
            ['%S=%S', name, word],
            ['%S+=%S', name, word],
            ['export %S=%S', name, word],
            ['unset %S', name],
            ['list=(%S %S)', word, word],
            ['set -- %S %S', word, word],
            ['read -r x y <<< %S', word],
            ['[ %S = %S ]', word, word],
            ['[[ %S == %S ]]', simple, simple],
            ['[ -f %S ]', word],
            [
              '%S',
              fc.constantFrom(
                'true',
                'false',
                'shift',
                'cd dir',
                'set -e',
                'exit 1',
                'break',
                'continue',
                'IFS=.',
                '((n > 0))',
              ),
            ],
          ),
        },
        {
          weight: 4,
          arbitrary: shapes(
            ['( %S )', list],
            ['{ %S; }', list],
            ['if %S; then %S; else %S; fi', list, list, list],
            ['for %S in %S %S; do %S; done', name, word, word, list],
            ['for ((i = 0; i < 2; i++)); do %S; done', list],
            ['while read -r %S; do %S; done < a.txt', name, list],
            ['case %S in a*|1) %S;; *.txt) %S;& *) %S;; esac', word, list, list, list],
            ['{ f() { local x=%S; %S; }; f %S; }', simple, list, word],
            ['{ cat <<END\n$( %S )\nEND\n}', list],
            ['eval %S', list.map(quoted)],
            ['bash -c %S', list.map(quoted)],
          ),
        },
      ),
      list: fc.oneof(
        deeper,
        command,
        shapes(
          ['%S; %S', command, list],
          ['%S && %S', command, command],
          ['%S || %S', command, command],
          ['! %S', command],
          ['%S && %S || %S', command, command, command],
        ),
      ),
    };
  });
  return fc
    .array(list, { minLength: 2, maxLength: 4 })
    .map((lists) => `x=a.txt y='b c' n=0 list=(); set -- p; ${lists.join('\n')}`);
}

function quoted(code) {
  return `'${code.replaceAll("'", "'\\''")}'`;
}
