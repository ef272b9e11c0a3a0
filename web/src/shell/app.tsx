import "./shell.css";

import type { JSX } from "preact";

import { SessionContext } from "../api/session";
import { useStore } from "../store";
import { Failure, Loading } from "../ui/states";
import { access, checkSession } from "./access";
import { Doorway, SignIn } from "./sign_in";
import { Workspace } from "./workspace";

export function App(): JSX.Element {
  const now = useStore(access);
  switch (now.stage) {
    case "checking":
      return <Loading />;
    case "unreachable":
      return <Doorway title="Can’t reach the service"><Failure error={now.error} retry={() => void checkSession()} /></Doorway>;
    case "out":
      return <SignIn ways={now.ways} problem={now.problem} />;
    case "in":
      return (
        <SessionContext.Provider value={now.session}>
          <Workspace key={now.session.user} />
        </SessionContext.Provider>
      );
  }
}
