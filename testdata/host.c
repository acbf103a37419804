// Prints what testdata/library has changed in its host, before and after it is used.

#include <signal.h>
#include <stdio.h>

void awaitRuntime(void);
int hearChild(void);

static void print_handled(void) {
  const int some[] = {SIGINT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGCHLD, SIGTSTP, SIGXFSZ, SIGWINCH, SIGRTMAX - 4};
  for (size_t i = 0; i < sizeof some / sizeof *some; i++) {
    struct sigaction now;
    sigaction(some[i], NULL, &now);
    if (now.sa_handler != SIG_DFL) printf("signal %d\n", some[i]);
  }
}

int main(int argc, char** argv) {
  awaitRuntime();
  print_handled();
  if (argv[0] < (char*)&argc) puts("argv has left the stack");
  printf("child %d\n", hearChild());
  print_handled();
}
