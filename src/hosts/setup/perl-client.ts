/** How the Perl client ends once it may have read its input. After any other exit, but by a signal, the input is untouched. */
export const PERL_EXIT = { silent: 70, cutOff: 71 };

/** All that changes what a Perl program does from outside. */
export const PERL_VARIABLES = 'PERL5OPT PERL5LIB PERLLIB PERLIO PERL_UNICODE PERL_SIGNALS';

/**
 * Posts its input to the service, and prints the reply and then its HTTP status. Perl starts in a third of curl's
 * time, as long as it loads no module. It uses no alarm, since a host may have left that signal blocked.
 */
export const PERL_CLIENT = String.raw`
my ($socket, $host, $agent, $hook, $silence, $deadline) = @ARGV;
sub wait_for {
  my ($handle, $direction) = @_;
  my ($left, @sets) = $^T + $deadline - time;
  vec($sets[$direction eq "writing"], fileno $handle, 1) = 1;
  $left > 0 and select($sets[0], $sets[1], undef, $left < $silence ? $left : $silence) > 0 or exit ${PERL_EXIT.silent};
}
sub read_more {
  wait_for $_[0], "reading";
  sysread($_[0], $_[1], 65536, length $_[1]) // exit ${PERL_EXIT.cutOff};
}
sub write_all {
  for (my $at = 0; $at < length $_[1]; ) {
    wait_for $_[0], "writing";
    $at += syswrite($_[0], $_[1], 65536, $at) || exit ${PERL_EXIT.cutOff};
  }
}

my ($AF_UNIX, $SOCK_STREAM, $F_SETFL) = (1, 1, 4);
my ($O_NONBLOCK, $family) = $^O eq "linux" ? (2048, pack "S", $AF_UNIX) : (4, pack "xC", $AF_UNIX);
socket my $service, $AF_UNIX, $SOCK_STREAM, 0 or exit 1;
fcntl $service, $F_SETFL, $O_NONBLOCK and connect $service, "$family$socket\0" or exit 1;
my ($payload, $heard) = ("", "");
1 while read_more *STDIN, $payload;
write_all $service, "POST /hook/$host HTTP/1.1\r\nHost: localhost\r\nWrit-Agent-Pid: $agent\r\nWrit-Hook-Pid: $hook\r\n"
  . "Content-Length: " . length($payload) . "\r\n\r\n$payload";

sub hear { read_more $service, $heard or exit ${PERL_EXIT.cutOff} }
sub take { hear while length $heard < $_[0]; substr $heard, 0, $_[0], "" }
sub take_through { hear while index($heard, $_[0]) < 0; take index($heard, $_[0]) + length $_[0] }
sub number { $_[0] =~ $_[1] or exit ${PERL_EXIT.cutOff}; $1 }
my $head = take_through "\r\n\r\n";
if ($head =~ /\nTransfer-Encoding: chunked/) {
  # Passing a heartbeat on fails once the shell has been killed, which ends this too.
  while (my $size = hex number take_through("\r\n"), qr/^([0-9a-f]+)\r/) {
    write_all *STDOUT, take $size;
    take 2;
  }
} else {
  write_all *STDOUT, take number $head, qr/\nContent-Length: ([0-9]+)/;
}
write_all *STDOUT, number $head, qr/^HTTP\S+ ([0-9]{3})/;
`;
