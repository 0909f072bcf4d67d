// Compiles only while a program that was typed against the first release still does.

import type * as Now from "armplan";
import type * as V1 from "./types-v1.js";

type Fit<A, B> = [A] extends [B] ? ([B] extends [A] ? true : false) : false;
type AllTrue<T extends true[]> = T;

export type Checked = AllTrue<
  [
    Fit<V1.Json, Now.Json>,
    Fit<V1.Cloud, Now.Cloud>,
    Fit<V1.ScopeKind, Now.ScopeKind>,
    Fit<V1.Action, Now.Action>,
    Fit<V1.Decision, Now.Decision>,
    Fit<V1.ChangeId, Now.ChangeId>,
    Fit<V1.Location, Now.Location>,
    Fit<V1.Target, Now.Target>,
    Fit<V1.Template, Now.Template>,
    Fit<V1.Job, Now.Job>,
    Fit<V1.Request, Now.Request>,
    Fit<V1.Warning, Now.Warning>,
    Fit<V1.Difference, Now.Difference>,
    Fit<V1.Blocker, Now.Blocker>,
    Fit<V1.Removal, Now.Removal>,
    Fit<V1.Change, Now.Change>,
    Fit<V1.Plan, Now.Plan>,
    Fit<V1.Diagnostic, Now.Diagnostic>,
    Fit<V1.Missing, Now.Missing>,
    Fit<V1.Expanded, Now.Expanded>,
    Fit<V1.Outcome, Now.Outcome>,
    Fit<V1.State, Now.State>,
    Fit<V1.Failure, Now.Failure>,
    Fit<V1.Row, Now.Row>,
    Fit<V1.Receipt, Now.Receipt>,
    Fit<V1.Ended, Now.Ended>,
    Fit<V1.Progress, Now.Progress>,
    Fit<V1.Shared, Now.Shared>,
    Fit<V1.Link, Now.Link>,
    Fit<V1.Input, Now.Input>,
    Fit<V1.Connection, Now.Connection>,
  ]
>;
