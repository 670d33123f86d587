import "./style.css";
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { App } from "./app.js";
import { BASE, signIn } from "./client.js";

function takeToken(): boolean {
  if (!location.hash.startsWith("#token=")) return false;
  signIn(location.hash);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

// The server may be on this machine, so a browser that thinks itself offline must still ask.
const client = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: "always",
      retry: false,
      gcTime: 0,
      refetchOnWindowFocus: false,
      refetchOnMount: false,
    },
    mutations: { networkMode: "always" },
  },
});

takeToken();
addEventListener("hashchange", () => takeToken() && client.resetQueries());
createRoot(document.getElementById("page") as HTMLElement).render(
  <QueryClientProvider client={client}>
    <Router base={BASE}>
      <App />
    </Router>
  </QueryClientProvider>,
);
