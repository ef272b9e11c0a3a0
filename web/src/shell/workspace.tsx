import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";

import { token } from "../api/client";
import { useLive } from "../api/live";
import { useSession } from "../api/session";
import { StatusContext } from "../api/status";
import { connection, followEvents } from "../api/stream";
import type { Status } from "../api/types";
import { href, useRoute } from "../router";
import { useStore } from "../store";
import { Icon } from "../ui/icon";
import { Card, Page } from "../ui/layout";
import { Empty, Notice } from "../ui/states";
import { findView, VIEWS } from "../views";
import { signOut } from "./access";
import { Brand, ThemeButton } from "./parts";

const CONNECTION_WORDS = { connecting: "Connecting", live: "Live", lost: "Disconnected" };

function Menu({ path }: { path: string }): JSX.Element {
  const section = `/${path.split("/")[1]}`;
  return (
    <nav aria-label="Views">
      {VIEWS.map((view) => view.menu && (
        <a key={view.path} href={href(view.path)} aria-current={view.path === section ? "page" : undefined}>
          <Icon name={view.menu.icon} size={18} />
          {view.menu.label}
        </a>
      ))}
    </nav>
  );
}

function Account(): JSX.Element {
  const { user, admin, teams } = useSession();
  const state = useStore(connection);
  return (
    <div class="account">
      <div class="account-name wide-only">
        <strong title={user}>{user.replace(/^system:serviceaccount:([^:]+):/, "$1/")}</strong>
        <span class="muted small">{admin ? "Admin" : teams.join(", ") || "In no team"}</span>
      </div>
      <span class={`connection ${state}`}>{CONNECTION_WORDS[state]}</span>
      <ThemeButton />
      {/* Behind an authenticating proxy there is no session of ours to end. */}
      {useStore(token) && (
        <button type="button" class="button quiet" aria-label="Sign out" title="Sign out" onClick={() => void signOut()}>
          <Icon name="leave" size={18} />
        </button>
      )}
    </div>
  );
}

function Disconnection(): JSX.Element {
  return (
    <div class="disconnection" role="status">
      {useStore(connection) === "lost" && (
        <Notice tone="warn"><strong>Live updates have stopped.</strong> Trying to reconnect…</Notice>
      )}
    </div>
  );
}

function NoSuchView(): JSX.Element {
  return (
    <Page title="No such page">
      <Card><Empty title="There is nothing at this address"><a href={href("/")}>Go to the overview</a></Empty></Card>
    </Page>
  );
}

/** A view that fails says so, and leaves the others usable. */
function Guard({ children }: { children: ComponentChildren }): JSX.Element {
  const [fault] = useErrorBoundary((error) => reportError(error)) as [unknown, unknown];
  if (!fault) return <>{children}</>;
  return (
    <Page title="This view has failed">
      <Card><Empty icon="warning" title="Reload the page">The service may have been upgraded since it was opened.</Empty></Card>
    </Page>
  );
}

function focusSearch(): boolean {
  const search = document.querySelector<HTMLInputElement>("main input[type=search]");
  search?.focus();
  return search !== null;
}

/** `/` goes to the view's search, or to that of the jobs if it has none. */
function onKey(event: KeyboardEvent): void {
  const isTyping = event.target instanceof Element && event.target.closest("input, select, textarea, dialog");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  event.preventDefault();
  if (focusSearch()) return;
  addEventListener("hashchange", () => setTimeout(focusSearch), { once: true });
  location.hash = href("/jobs");
}

export function Workspace(): JSX.Element {
  const { path, query } = useRoute();
  const status = useLive<Status>("status?gpus=false", { every: 5 });
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);

  useEffect(followEvents, []);
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  // As after loading a page: a screen reader, and the next Tab, start at the new view.
  useLayoutEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);

  const skip = (event: Event): void => {
    event.preventDefault();
    main.current?.focus();
  };
  const found = findView(path);
  return (
    <div class="workspace">
      <header class="sidebar">
        <a class="skip button" href="#main" onClick={skip}>Skip to content</a>
        <Brand />
        <Menu path={path} />
        <Account />
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        <Disconnection />
        <StatusContext.Provider value={status}>
          <Guard key={path}>{found ? <found.view.component query={query} id={found.id} /> : <NoSuchView />}</Guard>
        </StatusContext.Provider>
      </main>
    </div>
  );
}
