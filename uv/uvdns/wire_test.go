package uvdns

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/testkit"
)

// wireName writes labels as they are, which dnsmessage cannot do for one with a dot.
func wireName(labels ...string) (name string) {
	for _, label := range labels {
		name += string(rune(len(label))) + label
	}
	return name + "\x00"
}

func wireRecord(owner string, kind dnsmessage.Type, data string) string {
	return owner + string(appendFields(nil, uint16(kind), 1, 0, 60, uint16(len(data)))) + data
}

const askedName = "\xc0\x0c" // a pointer to that of the question

type sections struct{ answers, authorities, additionals []string }

func wireReply(asked question, rcode dnsmessage.RCode, s sections) []byte {
	p := appendFields(nil, 1, 0x8180|uint16(rcode), 1, uint16(len(s.answers)), uint16(len(s.authorities)), uint16(len(s.additionals)))
	p = append(p, appendQuery(nil, 1, asked, false)[headerSize:]...)
	for _, section := range [][]string{s.answers, s.authorities, s.additionals} {
		p = append(p, strings.Join(section, "")...)
	}
	return p
}

func asking(name string, kind dnsmessage.Type) question {
	return question{testkit.Must(questionName(name, kind)), kind, dnsmessage.ClassINET}
}

var (
	dotted    = wireName("Ann.Lee", "test")
	dottedSOA = wireRecord(dotted, dnsmessage.TypeSOA, wireName("ns", "test")+dotted+strings.Repeat("\x00", 20))
)

func TestADotInALabelChangesNoAnswer(t *testing.T) {
	asked := asking("host.test", dnsmessage.TypeTXT)
	read := func(rcode dnsmessage.RCode, answers ...string) ([]record, error) {
		return readReply(wireReply(asked, rcode, sections{answers, []string{dottedSOA}, []string{dottedSOA}}), 1, asked)
	}
	assert.ErrorIs(t, testkit.ErrorOf(read(dnsmessage.RCodeNameError)), ErrNotFound)
	assert.ErrorIs(t, testkit.ErrorOf(read(dnsmessage.RCodeSuccess, dottedSOA)), ErrNoData)

	found, err := read(dnsmessage.RCodeSuccess,
		wireRecord(askedName, dnsmessage.TypeCNAME, dotted),
		wireRecord(wireName("Ann", "Lee", "test"), dnsmessage.TypeTXT, "\x05other"),
		wireRecord(wireName(`Ann\`, "Lee", "test"), dnsmessage.TypeTXT, "\x05other"),
		wireRecord(dotted, dnsmessage.TypeTXT, "\x03its"))
	require.NoError(t, err)
	assert.Equal(t, []record{{text: []string{"its"}}}, found)
}

func TestADotInALabelIsWrittenWithABackslash(t *testing.T) {
	for kind, numbers := range map[dnsmessage.Type]int{
		dnsmessage.TypePTR: 0, dnsmessage.TypeCNAME: 0, dnsmessage.TypeNS: 0, dnsmessage.TypeMX: 1, dnsmessage.TypeSRV: 3,
	} {
		asked := asking(`Ann\.Lee.test.`, kind)
		reply := wireReply(asked, 0, sections{answers: []string{wireRecord(dotted, kind, strings.Repeat("\x00\x00", numbers)+askedName)}})
		assert.Equal(t, []record{{host: `Ann\.Lee.test`}}, testkit.Must(readReply(reply, 1, asked)), kind)
	}
}

func TestANameMayHaveAPointerForEachLabel(t *testing.T) {
	asked := asking("a", dnsmessage.TypeNS)
	var answers []string
	for previous, next := headerSize, len(wireReply(asked, 0, sections{})); len(answers) < 100; {
		answer := wireRecord(askedName, dnsmessage.TypeNS, "\x01a"+string(appendFields(nil, pointerMark<<8|uint16(previous))))
		next += len(answer)
		answers, previous = append(answers, answer), next-4
	}
	found := testkit.Must(readReply(wireReply(asked, 0, sections{answers: answers}), 1, asked))
	assert.Equal(t, strings.Repeat("a.", 100)+"a", found[99].host)
}

func FuzzReply(f *testing.F) {
	kinds := []dnsmessage.Type{dnsmessage.TypeA, dnsmessage.TypeAAAA, dnsmessage.TypeMX, dnsmessage.TypeSRV, dnsmessage.TypeTXT, dnsmessage.TypePTR}
	for i, data := range []string{"1234", "0123456789abcdef", "12" + dotted, "123456" + askedName, "\x01a\x00", dotted} {
		answers := []string{wireRecord(askedName, dnsmessage.TypeCNAME, dotted), wireRecord(dotted, kinds[i], data)}
		f.Add(uint8(i), wireReply(asking("host.test", kinds[i]), 0, sections{answers, []string{dottedSOA}, nil}))
	}
	f.Fuzz(func(t *testing.T, kind uint8, reply []byte) {
		found, err := readReply(reply, 1, asking("host.test", kinds[int(kind)%len(kinds)]))
		require.Equal(t, err == nil, len(found) > 0)
		for _, r := range found {
			assert.Regexp(t, `^([-\w*/.]|\\\.)*$`, r.host)
		}
	})
}

func FuzzResolvConf(f *testing.F) {
	f.Add("nameserver 192.0.2.1, [2001:db8::1]:5353 # two\r\noptions timeout:3 attempts: 9\nsearch a.test")
	f.Add("nameserver fe80::1%lo\nnameserver\nservers 0.0.0.0")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := parseConf(text)
		if err != nil {
			assert.Regexp(t, `^line \d+: `, err.Error())
			return
		}
		p, err := new(client).plan(r)
		require.NoError(t, err)
		assert.NotEmpty(t, p.servers)
		assert.InDelta(t, 15.5, p.timeout.Seconds(), 14.5)
		assert.InDelta(t, 3, p.tries, 2)
	})
}
