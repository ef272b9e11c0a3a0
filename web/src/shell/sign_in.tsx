import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { asApiError } from "../api/client";
import { sentence } from "../ui/format";
import { Notice } from "../ui/states";
import { signIn } from "./access";
import { Brand, ThemeButton } from "./parts";

/** The frame of what is shown before signing in. */
export function Doorway({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  useEffect(() => {
    document.title = `${title} · gpuaas`;
  }, [title]);
  return (
    <main class="doorway">
      <div class="doorway-top"><Brand /><ThemeButton /></div>
      <div class="card stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

function TokenForm(): JSX.Element {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string>();
  const submit = (event: Event): void => {
    event.preventDefault();
    setProblem(undefined);
    signIn({ cluster_token: text.trim() }).catch((error: unknown) => setProblem(sentence(asApiError(error).message)));
  };
  return (
    <form class="token-form" onSubmit={submit}>
      <label for="cluster-token"><strong>Or paste a token of the cluster</strong></label>
      <input id="cluster-token" type="password" autocomplete="off" required aria-describedby="token-note"
        value={text} onInput={(event) => setText(event.currentTarget.value)} />
      <p id="token-note" class="muted small">It is exchanged for a session, and this browser does not keep it.</p>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <button class="button primary">Sign in</button>
    </form>
  );
}

function ProxySignIn(): JSX.Element {
  return (
    <Doorway title="Sign in again">
      <p>The proxy in front of the service no longer knows you. Reloading takes you to its sign-in.</p>
      <button type="button" class="button primary" onClick={() => location.reload()}>Reload</button>
    </Doorway>
  );
}

/** The service always names its `ways`, so a refusal with none is a proxy's. */
export function SignIn({ ways, problem }: { ways: string[]; problem?: string }): JSX.Element {
  if (!ways.length) return <ProxySignIn />;
  const isCluster = ways.includes("cluster-token");
  return (
    <Doorway title="Sign in">
      {problem && <Notice tone="bad">{problem}</Notice>}
      <p>Run this in a terminal{isCluster ? "" : " on the server"}, and open the link that it prints.</p>
      <pre class="command">{isCluster ? "kubectl gpuaas web" : "gpuaas web"}</pre>
      <p class="muted small">A link works once, and only for a short while.</p>
      {isCluster && <TokenForm />}
    </Doorway>
  );
}
