package uvvet

import (
	"go/ast"
	"go/types"
	"regexp"
)

// A blocker is a family of calls that block.
type blocker struct {
	names  *regexp.Regexp // of full names
	remedy string
	when   func(*checker, *ast.CallExpr) bool // if set, they block only then
}

func oneOf(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)$`) }

const (
	useClient = "use uvhttp.Client(l) or uvhttp.Fetch, or call it in uv.Go"
	useSocket = "use a socket of package uvnet, or call it in uv.Go"
	useDNS    = "use package uvdns, or call it in uv.Go"

	readsFromReader = `io\.(ReadAll|ReadFull|ReadAtLeast)|bufio\.(Scanner\.Scan|Reader\.(Read\w*|Peek))|encoding/json\.Decoder\.Decode`
)

var blockers = []blocker{
	{names: oneOf(`time\.Sleep`), remedy: "use l.Sleep(d).Await(t), or l.SetTimeout"},
	{
		names:  oneOf(`sync\.(WaitGroup|Cond)\.Wait|golang.org/x/sync/errgroup\.Group\.Wait`),
		remedy: "await promises with uv.All, or call it in uv.Go",
	},
	{names: oneOf(`golang.org/x/sync/singleflight\.Group\.Do`), remedy: "use uv.SingleFlight"},
	{names: oneOf(`golang.org/x/sync/semaphore\.Weighted\.Acquire`), remedy: "use uv.Semaphore"},
	{names: oneOf(`golang.org/x/time/rate\.Limiter\.WaitN?`), remedy: "use Reserve with l.Sleep, or call it in uv.Go"},
	{names: oneOf(`os/exec\.Cmd\.(Run|Output|CombinedOutput|Wait)|os\.Process\.Wait`), remedy: "use uvexec.Run, or call it in uv.Go"},
	{names: oneOf(`fmt\.Scan(f|ln)?`), remedy: "read from uvproc.Stdin(l)"},
	{names: oneOf(readsFromReader + `|os\.File\.Read`), remedy: "read from uvproc.Stdin(l)", when: (*checker).readsStdin},

	{names: oneOf(`net\.(Dial|DialTimeout|DialTCP|DialUnix|Dialer\.Dial\w*)`), remedy: "use uvnet.Dial, or call it in uv.Go"},
	{names: oneOf(`crypto/tls\.(Dialer\.)?Dial\w*`), remedy: "use uvnet.DialTLS, or call it in uv.Go"},
	{names: oneOf(`net\.(Resolver\.)?Lookup(Host|IP\w*|NetIP|Addr|CNAME|MX|NS|SRV|TXT)`), remedy: useDNS},
	{names: oneOf(`net\.Resolve(TCP|UDP|IP)Addr`), remedy: useDNS, when: (*checker).mayNameHost},
	{names: oneOf(`net\.(TCP|Unix)?Listener\.Accept\w*`), remedy: "use uvnet.Listen, or accept on a goroutine"},
	{names: oneOf(`net\.(conn|(TCP|UDP|Unix|IP)Conn)\.Read\w*|net\.TCPConn\.WriteTo`), remedy: useSocket},
	{names: oneOf(`net\.conn\.Write`), remedy: useSocket, when: (*checker).isOnStream},
	{names: oneOf(`net\.(Conn\.(Read|Write)|PacketConn\.ReadFrom)`), remedy: useSocket, when: (*checker).isOnGoSocket},
	{names: oneOf(readsFromReader), remedy: useSocket, when: (*checker).readsGoSocket},

	{names: oneOf(`net/http\.(Get|Head|Post|PostForm)`), remedy: useClient, when: (*checker).usesStandardClient},
	{names: oneOf(`net/http\.Client\.(Do|Get|Head|Post|PostForm)`), remedy: useClient, when: (*checker).isOnGoClient},
	{names: oneOf(`net/http\.(Transport|RoundTripper)\.RoundTrip`), remedy: "wrap it with uvhttp.OffLoopTransport", when: (*checker).isOnGoTransport},
	{names: oneOf(`net/http\.(Server\.)?(ListenAnd)?Serve(TLS)?`), remedy: "use uvhttp.Listen, or serve on a goroutine"},
	{names: oneOf(`net/http\.Server\.Shutdown`), remedy: "call it in uv.Go"},

	{
		names: oneOf(`database/sql\.((DB|Conn|Tx|Stmt)\.(Begin|Exec|Ping|Prepare|Query|Commit|Rollback|Conn)\w*|` +
			`Rows\.Next(ResultSet)?|Row\.Scan)`),
		remedy: "call it in uv.Go, or in uv.GoOn with a uv.Lane if the order matters",
	},
}

// checkBlocking reports what would block the loop's thread.
func (c *checker) checkBlocking(v visit) {
	if v.place != onLoop {
		return
	}
	for call := range ownCalls(v.body) {
		fn := c.callee(call)
		if remedy := c.remedyFor(fn, call); remedy != "" {
			c.report(call, "%s blocks the loop: %s%s", c.nameAsCalled(fn, call.Fun), remedy, c.reason(v))
		}
	}
	c.checkChannels(v)
}

// remedyFor returns what to do about a call that blocks, and nothing for any other.
func (c *checker) remedyFor(fn *types.Func, call *ast.CallExpr) string {
	name := fullName(fn)
	for _, b := range blockers {
		if b.names.MatchString(name) && (b.when == nil || b.when(c, call)) {
			return b.remedy
		}
	}
	return ""
}

// nameAsCalled is [shortName], but for a promoted method it names the type that the
// caller knows.
func (c *checker) nameAsCalled(fn *types.Func, e ast.Expr) string {
	owner := receiverName(fn)
	if selector, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && owner != nil && !owner.Exported() {
		if outer := typeName(c.TypesInfo.TypeOf(selector.X)); outer != nil {
			return shortName(outer) + "." + fn.Name()
		}
	}
	return shortName(fn)
}
