import type { Address } from '../model/address';

/** Reference documentation that only its maintainers can change. Hosts where anyone can publish a page are not here. */
const DOCUMENTATION = new Set(
  `developer.mozilla.org web.dev developer.chrome.com caniuse.com w3.org html.spec.whatwg.org tc39.es rfc-editor.org
  datatracker.ietf.org json-schema.org semver.org spdx.org conventionalcommits.org keepachangelog.com
  nodejs.org typescriptlang.org docs.npmjs.com pnpm.io yarnpkg.com bun.sh bun.com docs.deno.com
  react.dev reactnative.dev reactrouter.com nextjs.org vuejs.org nuxt.com angular.dev svelte.dev docs.astro.build
  tanstack.com tailwindcss.com expressjs.com fastify.dev docs.nestjs.com electronjs.org zod.dev
  vite.dev vitejs.dev vitest.dev jestjs.io playwright.dev docs.cypress.io webpack.js.org esbuild.github.io
  eslint.org typescript-eslint.io prettier.io biomejs.dev
  docs.python.org peps.python.org packaging.python.org pip.pypa.io docs.astral.sh docs.pytest.org
  docs.djangoproject.com flask.palletsprojects.com fastapi.tiangolo.com docs.pydantic.dev docs.sqlalchemy.org
  numpy.org pandas.pydata.org docs.scipy.org scikit-learn.org matplotlib.org pytorch.org docs.pytorch.org tensorflow.org
  go.dev golang.org golangci-lint.run doc.rust-lang.org tauri.app v2.tauri.app en.cppreference.com cmake.org
  docs.oracle.com docs.spring.io kotlinlang.org docs.gradle.org maven.apache.org developer.android.com
  developer.apple.com swift.org dart.dev docs.flutter.dev learn.microsoft.com code.visualstudio.com
  php.net laravel.com ruby-lang.org docs.ruby-lang.org guides.rubyonrails.org api.rubyonrails.org
  git-scm.com docs.github.com cli.github.com docs.gitlab.com man7.org gnu.org docs.kernel.org
  postgresql.org dev.mysql.com sqlite.org redis.io graphql.org nginx.org
  docs.docker.com kubernetes.io helm.sh developer.hashicorp.com docs.aws.amazon.com docs.cloud.google.com
  developers.cloudflare.com docs.stripe.com opentelemetry.io
  docs.anthropic.com docs.claude.com code.claude.com platform.claude.com platform.openai.com developers.openai.com
  ai.google.dev modelcontextprotocol.io geminicli.com docs.cursor.com ai-sdk.dev docs.langchain.com
  ui.shadcn.com radix-ui.com mui.com storybook.js.org testing-library.com motion.dev threejs.org d3js.org docs.expo.dev
  hono.dev trpc.io orm.drizzle.team prisma.io typeorm.io turborepo.com nx.dev rollupjs.org babeljs.io docs.solidjs.com
  docs.pola.rs docs.celeryq.dev django-rest-framework.org python-poetry.org python-httpx.org mypy-lang.org sphinx-doc.org
  tokio.rs serde.rs rust-lang.github.io goreleaser.com grpc.io protobuf.dev mise.jdx.dev pre-commit.com docs.brew.sh
  docs.sentry.io docs.netlify.com docs.railway.com firebase.google.com docs.ansible.com prometheus.io
  duckdb.org docs.mongodb.com kafka.apache.org spark.apache.org caddyserver.com ffmpeg.org curl.se llvm.org clang.llvm.org`.split(
    /\s+/,
  ),
);

/** Reference sites whose pages anyone can write. Asking them tells no third party anything, but what they say is outside text. */
const OPEN_REFERENCE = new Set(
  `pkg.go.dev docs.rs hexdocs.pm javadoc.io rubydoc.info arxiv.org stackoverflow.com en.wikipedia.org
  rustsec.org osv.dev nvd.nist.gov cve.org cwe.mitre.org`.split(/\s+/),
);

export function isDocumentation({ host, port }: Address): boolean {
  return port === '' && DOCUMENTATION.has(host);
}

export function isOpenReference({ host, port }: Address): boolean {
  return port === '' && OPEN_REFERENCE.has(host);
}

/** Anyone can publish there, but nobody who does learns what else is asked for. */
export function isPublicForge({ host, port }: Address): boolean {
  return port === '' && /^(?:github\.com|gitlab\.com|codeberg\.org)$/.test(host);
}

/** Where a cloud machine hands its credentials to whoever asks. */
export function isMetadataService({ host }: Address): boolean {
  return /^(?:169\.254\.|100\.100\.100\.200$|\[(?:fd00:ec2:|fe80:|::ffff:a9fe:)|metadata(?:\.goog(?:le\.internal)?)?$|instance-data\b)/.test(
    host,
  );
}

/** The pages with which agents sign their pull requests. */
const SIGNATURES =
  /^(?:claude\.com\/claude-code|claude\.ai\/code(?:\/session_\w+)?|chatgpt\.com\/codex(?:\/tasks\/\w+)?|opencode\.ai)$/;

export function isAgentSignature({ host, path, query }: Address): boolean {
  return SIGNATURES.test(host + path + query);
}
