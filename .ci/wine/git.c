// A git.exe for Wine that has the host's git do the work, since Git for Windows is not to be had there.
// Wine's pipes do not reach a Unix process, so the three streams travel as files. git.py is the other half.
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

typedef LONG(WINAPI *UnixSpawn)(char *const argv[], int wait);

static char folder[MAX_PATH];

static FILE *exchange(const char *name, const char *mode) {
  char path[2 * MAX_PATH];
  snprintf(path, sizeof path, "Z:%s/%s", folder, name);
  FILE *file = fopen(path, mode);
  if (!file) {
    perror(path);
    exit(128);
  }
  return file;
}

static void copy(FILE *from, FILE *to) {
  char buffer[8192];
  _setmode(_fileno(from), _O_BINARY);
  _setmode(_fileno(to), _O_BINARY);
  for (size_t count; (count = fread(buffer, 1, sizeof buffer, from));) {
    fwrite(buffer, 1, count, to);
  }
  fclose(from);
  fclose(to);
}

static void put(FILE *file, wchar_t kind, const wchar_t *text) {
  fwrite(&kind, sizeof kind, 1, file);
  fwrite(text, sizeof *text, wcslen(text) + 1, file);
}

int wmain(int argc, wchar_t **argv, wchar_t **variables) {
  char path[2 * MAX_PATH];
  snprintf(folder, sizeof folder, "%s/%lu-%llu", EXCHANGE, GetCurrentProcessId(), GetTickCount64());
  snprintf(path, sizeof path, "Z:%s", folder);
  CreateDirectoryA(path, NULL);

  FILE *request = exchange("request", "wb");
  put(request, L'D', _wgetcwd(NULL, 0));
  for (int index = 1; index < argc; index++) put(request, L'A', argv[index]);
  for (; *variables; variables++) put(request, L'V', *variables);
  fclose(request);
  copy(stdin, exchange("stdin", "wb"));

  UnixSpawn spawn = (UnixSpawn)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
  char *const host[] = {PYTHON, "-IS", SCRIPT, folder, NULL};
  int code = spawn(host, TRUE);
  copy(exchange("stdout", "rb"), stdout);
  copy(exchange("stderr", "rb"), stderr);
  return code;
}
