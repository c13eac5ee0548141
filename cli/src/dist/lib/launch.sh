# How Java is found and started. The checkout's launcher and the archive's both source this, after
# setting $lib to its folder.

refuse() {
  printf '%s\n' "$1" >&2
  exit "${2:-2}"
}

# Sets $java, and $java_version if that can be told.
find_java() {
  local release line
  java_version=
  if [ -n "${JAVA_HOME:-}" ]; then
    java=$JAVA_HOME/bin/java
    [ -x "$java" ] || refuse "Cannot find Java: JAVA_HOME is $JAVA_HOME, which has no bin/java. Point it at Java 17 or later" 1
  else
    java=$(command -v java) || refuse "Cannot find Java: install Java 17 or later, or set JAVA_HOME" 1
  fi
  # Starting Java to ask for its version would slow every command down.
  release=$(readlink -f "$java" 2>/dev/null) || release=$java
  release=${release%/bin/java}/release
  if [ -r "$release" ]; then
    while IFS= read -r line; do
      if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]]; then
        java_version=${BASH_REMATCH[1]}
        [ "$java_version" -ge 17 ] ||
          refuse "Cannot use $java: its version is ${line#*=}. Install Java 17 or later, or set JAVA_HOME" 1
      fi
    done <"$release"
  fi
}

# Sets $bytes to the size that the variable named $1 holds, or to nothing.
read_heap_size() {
  local value=${!1:-}
  bytes=
  [ -n "$value" ] || return 0
  [[ $value =~ ^([0-9]{1,13}|[0-9]{1,10}[kK]|[0-9]{1,7}[mM]|[0-9]{1,4}[gG])$ ]] ||
    refuse "Cannot use $1=$value: give a size like 6291456, 6144k, 80m or 2G"
  bytes=$((10#${value%[kKmMgG]}))
  case $value in
    *[kK]) bytes=$((bytes << 10)) ;;
    *[mM]) bytes=$((bytes << 20)) ;;
    *[gG]) bytes=$((bytes << 30)) ;;
  esac
  [ "$bytes" -ge $((4 << 20)) ] ||
    refuse "Cannot use $1=$value: Java needs at least 4m. A number with no k, m or G counts bytes"
}

# Sets the array $options.
choose_options() {
  local bytes least option name terminals=
  options=()
  # Options on the command line would beat JAVA_TOOL_OPTIONS, so ours give way to it here.
  while IFS= read -r option; do
    name=${option#-XX:}
    name=${name#[+-]}
    case $option in
      '' | '#'*) ;;
      -XX:+Use*GC) [[ ${JAVA_TOOL_OPTIONS:-} =~ \+Use[A-Za-z0-9]+GC($|[[:space:]]) ]] || options+=("$option") ;;
      *) [[ ${JAVA_TOOL_OPTIONS:-} == *"${name%%=*}"* ]] || options+=("$option") ;;
    esac
  done <"$lib/jvm.options"

  read_heap_size DYNAFERRY_MIN_HEAP_SIZE
  least=$bytes
  [ -z "$least" ] || options+=("-Xms$least")
  read_heap_size DYNAFERRY_MAX_HEAP_SIZE
  if [ -n "$bytes" ]; then
    [ "${least:-0}" -le "$bytes" ] ||
      refuse "Cannot use DYNAFERRY_MIN_HEAP_SIZE=$DYNAFERRY_MIN_HEAP_SIZE: it is more than DYNAFERRY_MAX_HEAP_SIZE=$DYNAFERRY_MAX_HEAP_SIZE"
    options+=("-Xmx$bytes")
  fi

  [ ! -t 0 ] || terminals=stdin
  [ ! -t 1 ] || [ "${TERM:-dumb}" = dumb ] || terminals=$terminals,stdout
  [ ! -t 2 ] || [ "${TERM:-dumb}" = dumb ] || terminals=$terminals,stderr
  options+=("-Ddynaferry.terminals=$terminals")
}

# Java starts much sooner from an archive of the classes that a command loads. An archive fits one
# Java and one set of jars, so it is made on this machine, by a rehearsal of some commands. From
# Java 25 on, it is an AOT cache, which holds them linked too.
#
# Adds the archive in the folder $1 to $options, or else sets $archive to the one that is missing.
# The further arguments are the files that change when the jars do.
find_archive() {
  local folder=$1 sum from_archive
  shift
  archive=
  [[ ! ${JAVA_TOOL_OPTIONS:-} =~ share|SharedArchive|AOT ]] || return 0
  # The last option of each list takes the archive's path.
  if [ "${java_version:-0}" -ge 25 ]; then
    # Cached machine code would fit only this processor, and a home folder can be shared. The
    # profiles of so short a rehearsal would mislead the compiler.
    to_archive=(-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTRecordTraining -XX:AOTCacheOutput=)
    from_archive=('-Xlog:aot*=off' '-Xlog:cds*=off' -XX:AOTCache=)
  else
    to_archive=(-XX:ArchiveClassesAtExit=)
    from_archive=(-Xshare:auto '-Xlog:cds*=off' -XX:SharedArchiveFile=)
  fi
  sum=$(LC_ALL=C ls -lLin "$java" "$@" 2>/dev/null | cksum)
  if [ -f "$folder/${sum%% *}.jsa" ]; then
    options+=("${from_archive[@]}$folder/${sum%% *}.jsa")
  else
    archive=$folder/${sum%% *}.jsa
  fi
}

# Makes $archive for the class path $1, and removes older ones. Nothing is lost if that fails. The
# work folder stays as a sign of the try, so that it is repeated once a day at most.
make_archive() {
  local work=${archive%.jsa}.try
  mkdir -p "${archive%/*}" || return 0
  find "${archive%/*}" -mindepth 1 -maxdepth 1 -mmin +1440 -exec rm -rf {} +
  mkdir "$work" || return 0
  env -u JAVA_TOOL_OPTIONS AWS_EC2_METADATA_DISABLED=true "$java" "@$lib/jvm.options" -XX:TieredStopAtLevel=1 \
    "${to_archive[@]}$work/classes.jsa" -cp "$1" dev.dynaferry.cli.Rehearsal "$work" || return 0
  [ -f "$work/classes.jsa" ] || return 0
  rm -f "${archive%/*}"/*.jsa
  mv "$work/classes.jsa" "$archive" && rm -rf "$work"
}
