// What the server sends to the page. content.go and source.go have the same shapes.

interface Overview {
  project: string;
  branch?: string;
  notice?: string;
  failure?: Warning;
  warnings: Warning[];
  sources: Summary[];
  waits: Entry[];
  found: { id: string; name: string; done: number; total: number; finished?: boolean; command: string }[];
  moved?: Record<string, string>;
  journal: string;
}

interface Warning {
  file?: string;
  line?: number;
  message: string;
  hint?: string;
}

interface Summary {
  key: string;
  kind: "plan" | "session" | "list";
  id: string;
  name: string;
  agent?: string;
  done: number;
  total: number;
  at?: string;
  finished?: boolean;
  stale?: boolean;
  current?: boolean;
  inFlight?: Flight[];
  next?: Box;
  differences?: Difference[];
  forget?: string;
  revision: string;
}

/** A step, a sub-step or a task. Its text is HTML in an Item, and plain elsewhere. */
interface Box {
  address: string;
  text: string;
  state: "open" | "active" | "done";
  depth?: number;
  optional?: boolean;
  criterion?: boolean;
}

interface Flight extends Box {
  activeForm?: string;
  who?: string;
  workTree?: string;
  since?: string;
}

interface Item extends Box {
  number: number;
  heading?: string;
  line?: number;
  todo?: string;
  substeps?: Box[];
  blockers?: string[];
  who?: string;
  claim?: { workTree?: string; since?: string; finished?: boolean };
  inFlight?: boolean;
  differs?: boolean;
  details?: string;
  notes?: string;
}

interface Difference {
  address?: string;
  message: string;
  remedies?: Remedy[];
}

interface Remedy {
  when: string;
  command: string;
  plan?: string;
}

interface Entry {
  id: string;
  time?: string;
  action: string;
  plan?: string;
  address?: string;
  by: { kind: string; id: string };
  reason?: string;
  marker?: string;
  remedies?: Remedy[];
}

interface Hits {
  hits: (Box & { source: string; excerpt?: string })[];
  more: number;
}

// What the page keeps.

/** An item, with an id that stays the same through the source's edits. */
interface Row extends Item {
  rowID: string;
}

interface State {
  overview?: Overview;
  connection: "connecting" | "live" | "lost" | "refused";
  /** The key of the source that is shown, or "" for the overview. */
  key: string;
  /** known holds the last rows that there were, since a file is empty while it is saved. */
  loaded?: { key: string; revision: string; rows: Row[]; known: Row[] };
  /** The ids of the rows and the names of the groups that are open. */
  open: Set<string>;
  histories: Map<string, Entry[]>;
  query: string;
  hits?: Hits;
  /** The step that a link has named, and the source lacks. */
  missingStep: string;
}

interface Actions {
  toggleRow(row: Row): void;
  toggleGroup(name: string): void;
}

type Child = Tree | string | false | undefined | null | Child[];

interface Tree {
  tag: string;
  attributes: Record<string, unknown>;
  children: Child[];
  /** If set, build gives the element anew, and is called only when signature changes. */
  signature?: string;
  build?: () => Tree;
}
