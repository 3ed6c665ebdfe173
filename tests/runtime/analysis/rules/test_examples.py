"""Named arguments and members in examples, against the project's own types.

In each example, `«name»` must be reported and nothing else.
"""

import random
import re
from textwrap import dedent

import pytest

from docsfab.runtime.analysis.audit.auditing import audit_checkout
from docsfab.runtime.analysis.audit.drafts import check_drafts
from docsfab.runtime.analysis.code.examples.reading import Example
from docsfab.runtime.analysis.code.registry import example_language
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.system.git.snapshots import CommitSnapshot
from docsfab.runtime.system.settings.limits import Limits
from support.drift import Drift

PROJECTS = {
    "python": (
        {
            "pyproject.toml": '[project]\nname = "shop"\n',
            "shop/__init__.py": "from .cart import *\n",
            "shop/cart.py": """
                import other
                class Item:
                    def price(self, with_tax=True): ...
                class Text:
                    def __get__(self, cart, type): ...
                class Proxy:
                    def __new__(cls): ...
                class Bag:
                    def load(self, values): vars(self).update(values)
                class Cart:
                    title = Text()
                    def __init__(self, size=1): ...
                    def last(self) -> Optional[Item[list[int]]]: ...
                    def some(self) -> Item[int] | list[int]: ...
                    def __enter__(self):
                        return self
                    def first(self) -> "Item": ...
                    def raw(self) -> other.Item: ...
                    def send(self, url, timeout=1): ...
                    def post(self, **options):
                        self.send("a", **options)
                    def keep(self, **options):
                        self.options = options
                class Big(Cart):
                    def __init__(self, wheels=4, **rest):
                        super().__init__(**rest)
                class Mixed(other.Base, Cart): ...
                class Lazy:
                    def __getattr__(self, name): ...
                @dataclass
                class Order:
                    _total: int = 0
                class Form(BaseModel):
                    title: str
                class Loose(BaseModel, extra="allow"): ...
                def fetch(**options):
                    return other.get(**options)
                """,
        },
        """
        >>> from shop import Cart, Big, Mixed, Lazy, Order, Form, Loose, Proxy, Bag, fetch
        >>> Big(wheels=1, size=2, «turbo»=3).post(timeout=1, «turbo»=2)
        Cart(printed=1).printed()
        >>> with Cart() as cart:
        ...     cart.first().price(«turbo»=1)
        ...     cart.«drain»()
        ...     cart.first().«weight»
        ...     cart.last().«weight»
        ...     cart.some().append(cart.title.upper(), Proxy().drain(), Bag().drain())
        ...     cart.raw().close(turbo=1)
        ...     cart.keep(turbo=1)
        ...     cart.note = 1
        ...     print(cart.note)
        >>> Order(total=1, «turbo»=1), Form(title=1, «turbo»=1), Loose(turbo=1)
        >>> Mixed(turbo=1).drain(), Lazy().drain(), fetch(turbo=1)
        >>> [each.drain() for each in carts]
        """,
    ),
    "ts": (
        {
            "package.json": '{"name": "shop"}',
            "src/index.ts": """
                import {Base} from 'other';
                export interface Options { size?: number }
                export interface Wide extends Base { size?: number }
                export class Cart {
                  constructor(options?: Partial<Options>) {}
                  add(name: string, {count = 1} = {}): this {}
                  tag({label, ...rest}) {}
                  next(): Cart<Set<A>> {}
                  parts(): Cart[] {}
                  others(): Cart<A> | Set<A> {}
                  label(): Cart['name'] {}
                }
                export class Feed extends Base {}
                export class Mixed {}
                Object.assign(Mixed.prototype, Base.prototype);
                export class Lazy { constructor(o) { Object.defineProperties(this, o); } }
                export class Callable { constructor() { return make(); } }
                export async function open(options: Wide): Promise<Cart> {}
                """,
        },
        """
        import {Cart as Basket, Feed, Mixed, Lazy, Callable, open} from 'shop';
        import {Cart} from 'other';
        const basket = new Basket({size: 1, «turbo»: 2});
        basket.add('a', {count: 2, «turbo»: 1}).«drain»();
        basket.tag({turbo: 1});
        basket.next().«drain»();
        basket.parts().forEach(basket.others().entries(), basket.label().trim());
        const opened = await open({turbo: 1});
        opened.«drain»();
        open({}).then(cart => cart.drain());
        new Feed().drain(), new Mixed().drain(), new Lazy({}).drain(), new Callable().drain();
        new Cart({turbo: 1}).drain();
        """,
    ),
    "go": (
        {
            "go.mod": "module example.com/shop/v2\n",
            "cart.go": """
                package shop
                type Cart struct { Size int }
                type Locked struct { sync.Mutex }
                func Open() (*Cart, error) {}
                func All() []*Cart {}
                """,
            "add.go": "package shop\nfunc (c *Cart) Add() {}\n",
        },
        """
        import "example.com/shop/v2"
        cart, err := shop.Open()
        cart.Add()
        cart.«Drain»()
        err.Unwrap()
        shop.All().Drain()
        _ = &shop.Cart{Size: 1, «Turbo»: 2}
        var locked shop.Locked
        locked.Lock()
        """,
    ),
    "rust": (
        {
            "Cargo.toml": '[package]\nname = "shop"\n',
            "src/lib.rs": """
                #[derive(Clone, Debug)]
                pub struct Cart { pub size: u8 }
                impl Cart {
                    pub fn open() -> Result<Self, Error> {}
                }
                pub struct Items;
                impl Iterator for Items {}
                """,
        },
        """
        use shop::{Cart, Items};
        let cart = Cart::open()?;
        cart.clone();
        cart.«drain»();
        Cart::open().unwrap();
        Cart { size: 1, «turbo»: 2 };
        Items.count();
        """,
    ),
    "java": (
        {
            "src/org/shop/Cart.java": """
                package org.shop;
                public class Cart { public Cart add() {} public Cart[] parts() {} }
                """,
            "src/org/shop/Feed.java": "package org.shop;\npublic class Feed extends Thread {}\n",
        },
        """
        import org.shop.Cart;
        import org.shop.Feed;
        Cart cart = find();
        cart.add().«drain»();
        cart.toString();
        int count = cart.parts().length;
        new Feed().start();
        """,
    ),
    "kotlin": (
        {
            "src/Cart.kt": """
                package org.shop
                class Cart(val size: Int = 1) {
                    fun add(name: String): Cart {}
                    fun add(count: Int): Cart {}
                }
                """,
            "src/More.kt": "package org.shop\nfun Cart.empty() {}\n",
        },
        """
        import org.shop.Cart
        import org.other.pretty
        val cart = Cart(size = 1, «turbo» = 2)
        cart.add(count = 1).add(«turbo» = 1)
        cart.«drain»()
        cart.apply { }
        cart.empty()
        cart.pretty()
        """,
    ),
    "csharp": (
        {
            "Shop/Shop.csproj": "<Project></Project>",
            "Shop/Cart.cs": """
                namespace Shop;
                public class Cart {
                    public Cart(int size = 1) {}
                    public int Limit { get; set; }
                    public void Add(string name) {}
                }
                public class CartBuilder {}
                """,
        },
        """
        using System;
        using Shop;
        var cart = new Cart(size: 1, «turbo»: 2) { Limit = 1, «Turbo» = 2 };
        cart.Add(«turbo»: 1);
        cart.«Drain»();
        cart.ToString();
        new CartBuilder().AddPlugin();
        """,
    ),
    "ruby": (
        {
            "shop.gemspec": 'Gem::Specification.new { |s| s.name = "shop" }',
            "lib/shop/cart.rb": """
                module Shop
                  class Cart
                    attr_accessor :limit
                    def initialize(size: 1); end
                    def add(name, options = {}); end
                    def empty?(deep: true); end
                  end
                  class Lazy
                    def method_missing(name); end
                  end
                end
                module Other
                  class Base
                    def shop; end
                  end
                end
                """,
        },
        """
        cart = Shop::Cart.new(size: 1, «turbo»: 2)
        cart.add "a", turbo: 1
        cart.empty? «turbo»: 1
        cart.limit = 2
        cart.«drain»
        cart.inspect
        cart.instance_exec { 1 }
        Shop::Lazy.new.drain
        Other::Base.new.drain
        Cart.new.drain
        """,
    ),
    "php": (
        {
            "composer.json": '{"name": "acme/shop"}',
            "src/Cart.php": """
                <?php
                namespace Shop;
                class Cart {
                    public function __construct(int $size = 1) {}
                    public function add(string $name): static {}
                    public function tag(...$labels) {}
                }
                """,
        },
        """
        <?php
        use Shop\\Cart;
        $cart = new Cart(size: 1, «turbo»: 2);
        $cart->add(name: 'a')->«drain»();
        $cart->tag(turbo: 1);
        Cart::«open»();
        (new Other\\Cart())->drain();
        """,
    ),
    "swift": (
        {
            "Package.swift": 'let package = Package(name: "Shop")',
            "Sources/Shop/Cart.swift": """
                public struct Cart {
                    public init(size: Int) {}
                    public func add(_ name: String, count: Int) {}
                    public func parts() -> [Cart] {}
                }
                public struct Items {}
                """,
            "Sources/Shop/More.swift": "extension Items: Sequence {}\n",
        },
        """
        import Shop
        let cart = Cart(size: 1, «turbo»: 2)
        cart.add("a", count: 1, «turbo»: 2)
        cart.«drain»()
        cart.parts().reversed()
        Items().map { $0 }
        """,
    ),
    "hcl": (
        {"variables.tf": 'variable "name" {}\nvariable "max_items" {}\n'},
        """
        module "shop" {
          source    = "acme/shop/aws"
          version   = "1.0"
          name      = "a"
          max_items = 2
          «turbo»     = true
        }
        module "network" {
          source = "acme/network/aws"
          name   = "a"
          cidr   = "b"
        }
        """,
    ),
    "yaml": (
        {
            "action.yml": "inputs:\n  token: {}\n  max-items: {}\n",
            ".github/actions/setup/action.yml": "inputs:\n  node: {}\n",
        },
        """
        - uses: actions/checkout@v4
          with: {token: a, ref: b}
        - uses: acme/shop@v1
          with:
            TOKEN: a
            max-items: 2
            «turbo»: true
        - uses: other/tools/.github/actions/setup@v1
          with: {python: 3}
        - uses: ./.github/actions/setup
          with: {«ruby»: 3}
        """,
    ),
    "cpp": (
        {
            "include/shop.hpp": """
                namespace shop {
                class Cart { public: void add(); };
                class Items : public std::vector<int> {};
                }
                """
        },
        """
        int main() {
          shop::Cart cart;
          cart.add();
          cart.«drain»();
          shop::Items items;
          items.clear();
        }
        """,
    ),
}


def page_of(label, example):
    """The page, and the line and text of each mark."""
    page = f"# Shop\n\n```{label}{dedent(example)}```\n"
    marks = re.finditer("«(.*?)»", page)
    return re.sub("[«»]", "", page), {(page.count("\n", 0, m.start()) + 1, m[1]) for m in marks}


def places(findings):
    return {(each.line, each.subject) for each in findings}


@pytest.mark.parametrize("label", PROJECTS)
def test_audit_impact_and_drafts_refute_the_same(tmp_path, label):
    code, example = PROJECTS[label]
    page, marked = page_of(label, example)
    drift = Drift(tmp_path, code | {"README.md": "# Shop\n"}, {"README.md": page})
    repository, scope = drift.checkout.repository, PageScope.of(drift.checkout.path)
    assert places(audit_checkout(repository, scope, Limits()).findings) == marked
    assert places(drift.report.findings) == marked

    before = CommitSnapshot(repository, repository.resolve("HEAD"))
    assert places(check_drafts(before, {"README.md": page}, scope, Limits()).introduced) == marked


@pytest.mark.parametrize(("source", "is_ours"), [("Shop", True), ("Framework", False)])
def test_a_type_that_the_code_also_imports_from_elsewhere(repo, source, is_ours):
    code = {path: dedent(text) for path, text in PROJECTS["php"][0].items()}
    user = f"<?php\nnamespace Shop\\Web;\nuse {source}\\Cart;\nnew Cart();\n"
    page, marked = page_of("php", "\nCart::«open»();\n")
    repo.commit(code | {"src/Web/user.php": user, "README.md": page})
    report = audit_checkout(repo.repository, PageScope.of(repo.path), Limits())
    assert places(report.findings) == (marked if is_ours else set())


def test_other_line_ends_give_the_same_findings(repo):
    code, example = PROJECTS["python"]
    page, marked = page_of("pycon", example)
    files = {path: dedent(text) for path, text in code.items()}
    repo.commit(files | {"README.md": page.replace("\n", "\r\n")})
    report = audit_checkout(repo.repository, PageScope.of(repo.path), Limits())
    assert places(report.findings) == marked


@pytest.mark.parametrize("label", sorted(set(PROJECTS) - {"hcl", "yaml"}))
def test_a_garbled_example_gives_only_names_that_stand_where_it_says(label):
    chance, whole = random.Random(1), dedent(PROJECTS[label][1])
    for _ in range(25):
        start, end = sorted(chance.sample(range(len(whole)), 2))
        text = whole[:start] + chance.choice(["", "(", "é", '"', "..."]) + whole[end:]
        example = Example(example_language(label, text), text, 0)
        steps = [step for chain in example.chains for step in chain if step.name]
        assert all(text.startswith(step.name, step.at) for step in steps)
        assert all(each.at <= len(text) for each in (*example.imports, *example.variables))
